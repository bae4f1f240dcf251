#include "pipeline/run.hpp"

#include <algorithm>
#include <limits>

#include "core/named.hpp"
#include "core/stopwatch.hpp"
#include "core/system.hpp"
#include "kiln/error.hpp"
#include "kiln/json.hpp"
#include "kiln/text.hpp"
#include "pipeline/adapt.hpp"
#include "pipeline/pass_runner.hpp"
#include "pipeline/schedule.hpp"

namespace kiln {
namespace fs = std::filesystem;
namespace {

constexpr int record_version = 1;
// Larger arrays wait in a scratch file, which the system keeps in memory for as long as it has room.
constexpr std::size_t largest_store_in_memory = std::size_t{64} << 20;

fs::path scratch_folder(const Pipeline& pipeline) {
  if (const auto chosen = environment("KILN_SCRATCH_DIR")) return *chosen;
  for (const PlannedStep& step : pipeline.steps) {
    if (!step.output_paths.empty()) return (step.output_paths[0] / "").parent_path().parent_path();
  }
  return fs::temp_directory_path();
}

bool reads(const Pipeline& pipeline, const Pass& pass, const PortId& port) {
  return std::any_of(pass.steps.begin(), pass.steps.end(), [&](const PassStep& member) {
    const auto& inputs = pipeline.steps[member.step].inputs;
    return std::any_of(inputs.begin(), inputs.end(), [&](const auto& entry) { return entry.second == port; });
  });
}

void run_passes(const std::vector<Pass>& passes, RunState& state) {
  for (const PlannedStep& step : state.pipeline.steps)
    state.kernels.push_back(load_kernels(step, state.engine.jit(), state.device));
  for (auto pass = passes.begin(); pass != passes.end(); ++pass) {
    for (const PortId& port : pass->kept) {
      const ArraySpec& spec = state.pipeline.spec(port);
      if (spec.is_ragged) {
        state.ragged_stores.try_emplace(port, spec, scratch_folder(state.pipeline));
        continue;
      }
      state.stores[port] = spec.bytes() <= largest_store_in_memory
                               ? std::make_unique<Store>(spec)
                               : std::make_unique<Store>(spec, scratch_folder(state.pipeline));
    }
    run_pass(*pass, state);
    const auto is_spent = [&](const auto& entry) {
      return std::none_of(pass + 1, passes.end(),
                          [&](const Pass& later) { return reads(state.pipeline, later, entry.first); });
    };
    std::erase_if(state.stores, is_spent);
    std::erase_if(state.ragged_stores, is_spent);
  }
}

// What is needed to understand an output, and to make it again.
Value record_of(const Pipeline& pipeline, const Report& report) {
  Value::Map plugins;
  Value::List steps;
  for (std::size_t i = 0; i < pipeline.steps.size(); ++i) {
    const PlannedStep& step = pipeline.steps[i];
    set(plugins, step.plugin->name(), step.plugin->manifest().version);
    Value::Map kernels;
    for (const KernelReport& kernel : report.steps[i].kernels)
      kernels.emplace_back(kernel.name, kernel.macros);
    steps.emplace_back(Value::Map{{"id", step.id},
                                  {"op", step.operation->name},
                                  {"params", step.params},
                                  {"variants", kernels},
                                  {"values", report.steps[i].values}});
  }
  return Value::Map{{"version", record_version},
                    {"kiln", std::string(version())},
                    {"plugins", plugins},
                    {"device", report.device_name},
                    {"pipeline", Value::Map{{"path", pipeline.path.string()}, {"text", pipeline.text}}},
                    {"variables", pipeline.variables},
                    {"steps", steps},
                    {"warnings", Value::List(report.warnings.begin(), report.warnings.end())}};
}

Report compile_kernels(Engine& engine, const Pipeline& pipeline, const Target& target) {
  const Stopwatch stopwatch;
  Report report;
  std::vector<CompileRequest> requests;
  for (const PlannedStep& step : pipeline.steps) {
    for (const std::string& warning : step.warnings)
      engine.warn(fmt::format("step '{}': {}", step.id, warning));
    report.steps.push_back(blank_report(step));
    for (CompileRequest& request : compile_requests(step, target)) requests.push_back(std::move(request));
  }
  const Jit::Counts before = engine.jit().counts();
  const auto outcomes = engine.jit().get_all(requests);
  engine.throw_if_interrupted();
  std::vector<std::string> failures;
  for (const Jit::Outcome& outcome : outcomes) {
    try {
      if (outcome.error) std::rethrow_exception(outcome.error);
    } catch (const Error& error) {
      if (error.status() != Status::compile) throw;
      if (!contains(failures, error.what())) failures.emplace_back(error.what());
    }
  }
  if (!failures.empty()) throw Error(Status::compile, join(failures, "\n"));
  report.cache_hits = engine.jit().counts().hits - before.hits;
  report.cache_misses = engine.jit().counts().misses - before.misses;
  report.compile_seconds = stopwatch.seconds();
  return report;
}

}  // namespace

Budget budget_for(const Device* device, const RunOptions& options) {
  Budget budget{std::numeric_limits<std::size_t>::max(), available_host_bytes() / 2, true,
                options.slab_items};
  if (device != nullptr) {
    // The rest is for what the driver allocates as kernels and libraries load.
    budget.device_bytes = device->free_bytes() / 10 * 9;
    budget.device_is_host = !device->target().is_cuda() && !options.force_copies;
  }
  if (options.memory > 0) budget.device_bytes = std::min(budget.device_bytes, options.memory);
  return budget;
}

Report compile_pipeline(Engine& engine, const Pipeline& pipeline, const Target& target) {
  Report report = compile_kernels(engine, pipeline, target);
  report.device = report.device_name = target.to_string();
  report.seconds = report.compile_seconds;
  report.warnings = engine.take_warnings();
  return report;
}

Report run_pipeline(Engine& engine, Pipeline pipeline, Device& device, const RunOptions& options) {
  const Stopwatch stopwatch;
  const Budget budget = budget_for(&device, options);
  const std::vector<Pass> passes = schedule_and_adapt(pipeline, device.target(), budget);
  device.set_memory_limit(budget.device_bytes);

  RunState state{engine,         device,
                 pipeline,       budget.device_is_host,
                 options.poison, compile_kernels(engine, pipeline, device.target())};
  run_passes(passes, state);

  Report& report = state.report;
  report.device = device.id();
  report.device_name = device.name();
  report.peak_device_bytes = device.peak_bytes();
  report.warnings = engine.take_warnings();
  state.outputs.add_records(to_json(record_of(pipeline, report)));
  for (const fs::path& output : state.outputs.commit()) report.outputs.push_back(output.string());
  report.seconds = stopwatch.seconds();
  return std::move(report);
}

void rehearse_pipeline(Engine& engine, const Pipeline& pipeline, Device& device, const RunOptions& options) {
  const Budget budget = budget_for(&device, options);
  std::vector<Pass> passes = schedule(pipeline, budget);
  while (passes.back().find(static_cast<int>(pipeline.steps.size()) - 1) == nullptr) passes.pop_back();
  RunState state{engine,         device,
                 pipeline,       budget.device_is_host,
                 options.poison, compile_kernels(engine, pipeline, device.target())};
  run_passes(passes, state);
}

}  // namespace kiln
