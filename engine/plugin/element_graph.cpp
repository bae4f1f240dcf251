#include "plugin/element_graph.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "core/files.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"

namespace kiln {
namespace {

constexpr std::string_view element_job = "elements";
constexpr std::size_t slot_count = 16;
using Slots = std::array<std::uint64_t, slot_count>;

std::string_view number_type(const std::string& name, const Argument& number) {
  if (number.kind() == Argument::Kind::real) return number.size() == sizeof(float) ? "float" : "double";
  if (number.kind() == Argument::Kind::integer && number.size() == sizeof(bool)) return "bool";
  if (number.kind() == Argument::Kind::integer && number.size() == sizeof(std::int32_t)) return "int32_t";
  if (number.kind() == Argument::Kind::integer && number.size() == sizeof(std::int64_t)) return "int64_t";
  fail("the number '{}' of its element-wise plan is not a bool, int32, int64, float or double", name);
}

class ElementTask : public Task {
 public:
  struct Settings {
    std::vector<std::string> inputs;
    std::string output;
    Slots numbers = {};
    Value::List fused = {};
  };

  ElementTask(Context& context, Settings settings) : context_(context), settings_(std::move(settings)) {
    if (!settings_.fused.empty()) context.report("fused", settings_.fused);
  }

  void run(const Slab& slab) override {
    constexpr std::uint64_t widest_load = 16;
    const ArrayView& result = slab.output(settings_.output);
    Slots inputs = {};
    auto address_bits = reinterpret_cast<std::uint64_t>(result.data);
    for (std::size_t i = 0; i < settings_.inputs.size(); ++i)
      address_bits |= inputs[i] = reinterpret_cast<std::uint64_t>(slab.input(settings_.inputs[i]).data);
    context_.launch(element_job, {{"inputs", inputs},
                                  {"numbers", settings_.numbers},
                                  {"result", result.data},
                                  {"count", result.elements()},
                                  {"is_aligned", address_bits % widest_load == 0}});
  }

 private:
  Context& context_;
  Settings settings_;
};

}  // namespace

ElementGraph::ElementGraph(const Operation& operation, const Step& step, const Plan& plan)
    : output_port_(operation.outputs.at(0).name),
      output_(plan.outputs.at(output_port_)),
      header_(operation.header) {
  Node node{plan.element_wise.value(), {}, output_.dtype};
  for (const Port& port : operation.inputs) {
    if (!step.has_input(port.name)) continue;
    const ArraySpec& spec = step.input(port.name);
    if (spec.rank() > 0 && spec.shape() != output_.shape()) {
      refuse("{} works element by element, but '{}' is {} and '{}' is {}", operation.name, port.name,
             spec.to_string(), output_port_, output_.to_string());
    }
    inputs_.push_back({port.name, spec});
    node.operands.push_back({port.name, spec.dtype, port.name});
  }
  nodes_.push_back(std::move(node));
  if (std::max(inputs_.size(), number_count()) > slot_count)
    refuse("{} has more than {} inputs or numbers", operation.name, slot_count);
}

std::size_t ElementGraph::number_count() const {
  std::size_t count = 0;
  for (const Node& node : nodes_) count += node.formula.numbers.size();
  return count;
}

bool ElementGraph::can_absorb(const ElementGraph& producer) const {
  // Two headers might define the same names.
  const bool headers_agree = header_.empty() || producer.header_.empty() || header_ == producer.header_;
  return headers_agree && producer.output_.shape() == output_.shape() &&
         inputs_.size() - 1 + producer.inputs_.size() <= slot_count &&
         number_count() + producer.number_count() <= slot_count;
}

void ElementGraph::absorb(ElementGraph producer, const std::vector<std::string>& ports,
                          const std::string& prefix) {
  const auto is_absorbed = [&](const std::string& port) {
    return std::ranges::find(ports, port) != ports.end();
  };
  std::erase_if(inputs_, [&](const Input& input) { return is_absorbed(input.port); });
  for (const Input& input : producer.inputs_) inputs_.push_back({prefix + input.port, input.spec});
  for (Node& node : nodes_) {
    for (Operand& operand : node.operands) {
      operand.node =
          is_absorbed(operand.port) ? producer.nodes_.size() - 1 : operand.node + producer.nodes_.size();
      if (is_absorbed(operand.port)) operand.port.clear();
    }
  }
  for (Node& node : producer.nodes_) {
    for (Operand& operand : node.operands) {
      if (!operand.port.empty()) operand.port.insert(0, prefix);
    }
  }
  nodes_.insert(nodes_.begin(), producer.nodes_.begin(), producer.nodes_.end());
  if (header_.empty()) header_ = producer.header_;
}

// Each result takes its step's type, as it would in memory.
std::string ElementGraph::call_of(std::size_t node, std::size_t& next_number) const {
  std::vector<std::string> arguments;
  for (const Operand& operand : nodes_[node].operands) {
    const auto input = std::ranges::find(inputs_, operand.port, &Input::port) - inputs_.begin();
    arguments.push_back(operand.port.empty() ? fmt::format("kiln::widen(value_{})", operand.node)
                                             : fmt::format("kiln::widen(input_{})", input));
  }
  for (const auto& [name, number] : nodes_[node].formula.numbers)
    arguments.push_back(fmt::format("numbers.get<{}>({})", number_type(name, number), next_number++));
  return fmt::format("  const auto value_{0} = kiln::convert<{1}>(kiln_element_{0}({2}));\n", node,
                     kernel_type_of(nodes_[node].dtype), join(arguments));
}

std::string ElementGraph::source() const {
  std::string text = header_.empty() ? "" : "#include ELEMENT_HEADER\n";
  std::string calls;
  std::size_t next_number = 0;
  for (std::size_t i = 0; i < nodes_.size(); ++i) {
    std::vector<std::string> parameters;
    for (const Operand& operand : nodes_[i].operands) {
      const DType dtype = operand.dtype == DType::float16 ? DType::float32 : operand.dtype;
      parameters.push_back(fmt::format("{} {}", kernel_type_of(dtype), operand.name));
    }
    for (const auto& [name, number] : nodes_[i].formula.numbers)
      parameters.push_back(fmt::format("{} {}", number_type(name, number), name));
    text += fmt::format("__device__ __forceinline__ auto kiln_element_{}({}) {{\n  return {};\n}}\n", i,
                        join(parameters), nodes_[i].formula.expression);
    calls += call_of(i, next_number);
  }
  std::vector<std::string> sources;
  std::string parameters;
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    const std::string_view type = kernel_type_of(inputs_[i].spec.dtype);
    sources.push_back(fmt::format("{}<{}, {}>", inputs_[i].spec.rank() == 0 ? "Scalar" : "Array", type, i));
    parameters += fmt::format(", {} input_{}", type, i);
  }
  return text + fmt::format(R"(namespace elements {{
using Result = {};
using Inputs = List<{}>;
__device__ __forceinline__ Result element(const Slots& numbers{}) {{
{}  return value_{};
}}
}}
)",
                            kernel_type_of(output_.dtype), join(sources), parameters, calls,
                            nodes_.size() - 1);
}

Plan ElementGraph::plan(Step& step, const Value::List& fused) const {
  Plan plan{.outputs = {{output_port_, output_}},
            .splits = std::vector<Split>(output_.rank()),
            .sharing = Sharing::parallel};
  ElementTask::Settings settings{.inputs = {}, .output = output_port_, .fused = fused};
  std::size_t element_bytes = size_of(output_.dtype);
  for (int axis = 0; axis < output_.rank(); ++axis) plan.splits[axis].axes[output_port_] = axis;
  for (const auto& [port, spec] : inputs_) {
    settings.inputs.push_back(port);
    if (spec.rank() > 0) element_bytes += size_of(spec.dtype);
    for (int axis = 0; axis < spec.rank(); ++axis) plan.splits[axis].axes[port] = axis;
  }
  auto* slot = settings.numbers.data();
  for (const Node& node : nodes_) {
    for (const auto& [name, number] : node.formula.numbers)
      std::memcpy(slot++, number.data(), std::min(number.size(), sizeof *slot));
  }

  JobRequest request{.facts = {{"elements", output_.elements()}, {"element_bytes", element_bytes}},
                     .generated = source()};
  if (!header_.empty()) request.constants.emplace_back("ELEMENT_HEADER", header_.string());
  step.use(element_job, request);
  plan.start = [settings](Context& context) { return std::make_unique<ElementTask>(context, settings); };
  return plan;
}

std::shared_ptr<const Job> make_element_job(const std::string& plugin,
                                            const std::filesystem::path& plugin_folder,
                                            Diagnostics& diagnostics) {
  Job job{std::string(element_job), plugin, install_prefix() / "share/kiln/elements", {}, {}, {}};
  read_job(job, load_yaml(job.plugin_folder / "job.yaml", diagnostics), diagnostics);
  job.plugin_folder = plugin_folder;
  return std::make_shared<const Job>(std::move(job));
}

}  // namespace kiln
