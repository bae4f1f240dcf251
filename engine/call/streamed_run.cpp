#include "call/streamed_run.hpp"

#include <cstring>

#include "call/array_steps.hpp"
#include "call/embedded_run.hpp"
#include "call/whole_run.hpp"
#include "core/host_memory.hpp"
#include "pipeline/run.hpp"

namespace kiln {

CallResult run_streamed(const CallPlan& plan, const CallArguments& arguments) {
  const auto stream = borrow_stream(plan.device(), arguments.stream);
  Pipeline pipeline = plan.pipeline;
  Plugin* plugin = plan.step().plugin;
  const int own_step = static_cast<int>(pipeline.steps.size()) - 1;

  // Slabs are written while later ones are still to be read.
  std::vector<Buffer> copies;
  for (std::size_t i = 0; i < plan.input_count; ++i) {
    CallArray input = arguments.inputs[i];
    if (is_overwritten(plan, arguments, i)) {
      const std::size_t bytes = plan.input(i).bytes();
      if (input.memory == Memory::device) {
        stream->copy(copies.emplace_back(plan.device().allocate(bytes)).data(), input.data, bytes);
      } else {
        std::memcpy(copies.emplace_back(allocate_on_host(bytes)).data(), input.data, bytes);
      }
      input.data = copies.back().data();
    }
    pipeline.steps[i] = source_step(plugin, plan.pipeline.steps[i].id, plan.input(i), input);
  }

  CallResult result;
  result.ragged.reserve(plan.outputs.size());  // The steps point into it.
  for (std::size_t i = 0; i < plan.outputs.size(); ++i) {
    const PortId from{own_step, plan.step().operation->outputs[i].name};
    const ArraySpec& spec = *plan.outputs[i];
    pipeline.steps.push_back(spec.is_ragged ? sink_step(plugin, from, spec, result.ragged.emplace_back())
                                            : sink_step(plugin, from, spec, arguments.outputs[i]));
  }

  stream->synchronize();
  Report report = run_supervised({}, plan.cache_folder, arguments.is_interrupted, [&](Engine& engine) {
    // A device of its own, since a run sets the limit of its device's memory.
    const OpenedDevice own = open_device(plan.device().id());
    return run_pipeline(engine, pipeline, *own.device, {.memory = arguments.memory});
  });
  for (const StepReport& step : report.steps) {
    for (const auto& [name, value] : step.values) set(result.values, name, value);
  }
  result.warnings = std::move(report.warnings);
  return result;
}

}  // namespace kiln
