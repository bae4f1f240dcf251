#include "pipeline/fusion.hpp"

#include <algorithm>

#include "core/named.hpp"

namespace kiln {
namespace {

// A step with macros of its own asks for a kernel of its own.
bool can_fuse(const PlannedStep& producer, const PlannedStep& consumer) {
  return producer.elements && producer.pinned.empty() && producer.sweep.empty() &&
         consumer.elements->can_absorb(*producer.elements);
}

// The last step before `end` that feeds this one; -1 if there is none.
int last_producer_before(int end, const PlannedStep& step) {
  int last = -1;
  for (const auto& [name, source] : step.inputs)
    last = source.step < end ? std::max(last, source.step) : last;
  return last;
}

// They become "ID.op" and "ID.PARAMETER". Those of the steps that the producer has absorbed are so already.
void take_over_params(StepSpec& spec, Operation& operation, const PlannedStep& producer) {
  const auto qualified = [&](const std::string& name) {
    return name.find('.') == std::string::npos ? producer.id + "." + name : name;
  };
  spec.params.emplace_back(qualified("op"), producer.operation->name);
  for (const auto& [name, value] : producer.params) spec.params.emplace_back(qualified(name), value);
  for (const Param& param : producer.operation->params)
    operation.params.emplace_back(param).name = qualified(param.name);
}

// The producer's ports, parameters and files become the consumer's, so that records and checks still cover
// them.
StepSpec fused(const PlannedStep& producer, int index, const PlannedStep& consumer) {
  const std::string prefix = producer.id + ".";
  StepSpec spec = consumer;
  Fusion fusion{*consumer.operation, *consumer.elements,
                producer.fusion ? producer.fusion->ids : Value::List{}};
  fusion.ids.emplace_back(producer.id);
  if (consumer.fusion)
    fusion.ids.insert(fusion.ids.end(), consumer.fusion->ids.begin(), consumer.fusion->ids.end());

  std::vector<std::string> ports;
  for (const auto& [name, source] : consumer.inputs) {
    if (source.step == index) ports.push_back(name);
  }
  fusion.graph.absorb(*producer.elements, ports, prefix);
  std::erase_if(spec.inputs, [&](const auto& input) { return contains(ports, input.first); });
  std::erase_if(fusion.operation.inputs, [&](const Port& port) { return contains(ports, port.name); });
  for (const auto& [name, source] : producer.inputs) {
    spec.inputs[prefix + name] = source;
    fusion.operation.inputs.emplace_back(*find_named(producer.operation->inputs, name)).name = prefix + name;
  }
  take_over_params(spec, fusion.operation, producer);
  spec.input_paths.insert(spec.input_paths.end(), producer.input_paths.begin(), producer.input_paths.end());
  spec.fusion = std::make_shared<const Fusion>(std::move(fusion));
  spec.operation = &spec.fusion->operation;
  return spec;
}

}  // namespace

std::vector<int> fuse_element_wise_steps(Pipeline& pipeline, const std::optional<Target>& target,
                                         Diagnostics& diagnostics) {
  std::vector<int> absorbed;
  std::vector<std::set<int>> consumers = pipeline.consumers();
  for (int consumer = 0; consumer < std::ssize(pipeline.steps); ++consumer) {
    PlannedStep& step = pipeline.steps[consumer];
    for (int producer = consumer; step.elements && (producer = last_producer_before(producer, step)) >= 0;) {
      if (consumers[producer].size() > 1 || !can_fuse(pipeline.steps[producer], step)) continue;
      auto planned =
          plan_step(fused(pipeline.steps[producer], producer, step), pipeline, target, diagnostics);
      if (!planned) return absorbed;
      step = std::move(*planned);
      absorbed.push_back(producer);
      for (const auto& [name, source] : pipeline.steps[producer].inputs) {
        consumers[source.step].erase(producer);
        consumers[source.step].insert(consumer);
      }
    }
  }
  return absorbed;
}

}  // namespace kiln
