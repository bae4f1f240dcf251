#include "pipeline/fusion.hpp"

#include <algorithm>

#include "core/named.hpp"

namespace kiln {
namespace {

bool can_fuse(const Pipeline& pipeline, const std::vector<int>& absorbed, int producer, int consumer) {
  const PlannedStep& first = pipeline.steps[producer];
  // A step with macros of its own asks for a kernel of its own.
  if (!first.elements || !first.pinned.empty() || !first.sweep.empty()) return false;
  for (int other = 0; other < std::ssize(pipeline.steps); ++other) {
    const auto takes_it = [&](const auto& input) { return input.second.step == producer; };
    if (other != consumer && !contains(absorbed, other) &&
        std::ranges::any_of(pipeline.steps[other].inputs, takes_it))
      return false;
  }
  return pipeline.steps[consumer].elements->can_absorb(*first.elements);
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
  spec.params.emplace_back(producer.id,
                           Value::Map{{"op", producer.operation->name}, {"params", producer.params}});
  spec.input_paths.insert(spec.input_paths.end(), producer.input_paths.begin(), producer.input_paths.end());
  spec.fusion = std::make_shared<const Fusion>(std::move(fusion));
  spec.operation = &spec.fusion->operation;
  return spec;
}

}  // namespace

std::vector<int> fuse_element_wise_steps(Pipeline& pipeline, const std::optional<Target>& target,
                                         Diagnostics& diagnostics) {
  std::vector<int> absorbed;
  for (int consumer = 0; consumer < std::ssize(pipeline.steps); ++consumer) {
    PlannedStep& step = pipeline.steps[consumer];
    for (int producer = consumer - 1; step.elements && producer >= 0; --producer) {
      const auto takes_it = [&](const auto& input) { return input.second.step == producer; };
      if (std::ranges::none_of(step.inputs, takes_it) || !can_fuse(pipeline, absorbed, producer, consumer))
        continue;
      auto planned =
          plan_step(fused(pipeline.steps[producer], producer, step), pipeline, target, diagnostics);
      if (!planned) return absorbed;
      step = std::move(*planned);
      absorbed.push_back(producer);
    }
  }
  return absorbed;
}

}  // namespace kiln
