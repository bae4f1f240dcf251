#include "plugin/element_graph.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "core/files.hpp"
#include "jit/record.hpp"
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

// The first axis that is not repeated over, or nothing if NumPy would not repeat the input over leading axes.
std::optional<int> first_own_axis(const ArraySpec& input, const ArraySpec& output) {
  int axis = input.rank();
  const int shift = output.rank() - input.rank();
  if (shift < 0) return std::nullopt;
  while (axis > 0 && input.axes[axis - 1].size == output.axes[axis - 1 + shift].size) --axis;
  const auto is_single = [](const Axis& leading) { return leading.size == 1; };
  return std::all_of(input.axes.begin(), input.axes.begin() + axis, is_single) ? std::optional(axis)
                                                                               : std::nullopt;
}

bool is_repeated(const ArraySpec& input, const ArraySpec& output) {
  return input.elements() != output.elements();
}

// Makes the compiler's messages point at the manifest.
std::string line_directive(const Location& where) {
  std::string name;
  for (const unsigned char c : where.file)
    name +=
        c < ' ' || c == '"' || c == '\\' ? fmt::format("\\{:03o}", c) : std::string(1, static_cast<char>(c));
  return fmt::format("#line {} \"{}\"\n", std::max(where.line, 1), name);
}

// Loads take 16 bytes at most, so an address that they divide suits any group.
std::uint64_t address_in_elements(const ArrayView& array) {
  return reinterpret_cast<std::uint64_t>(array.data) % 16 / size_of(array.dtype);
}

class ElementTask : public Task {
 public:
  struct Settings {
    std::vector<std::string> inputs;
    std::vector<bool> is_repeated;
    std::string output;
    Slots numbers = {};
    Value::List fused = {};
  };

  ElementTask(Context& context, Settings settings) : context_(context), settings_(std::move(settings)) {
    if (!settings_.fused.empty()) context.report("fused", settings_.fused);
  }

  void run(const Slab& slab) override {
    constexpr std::uint64_t widest_group = 16;
    const ArrayView& result = slab.output(settings_.output);
    if (result.elements() == 0) return;
    Slots inputs = {};
    Slots sizes = {};
    std::uint64_t multiples = widest_group | address_in_elements(result);
    for (std::size_t i = 0; i < settings_.inputs.size(); ++i) {
      const ArrayView& input = slab.input(settings_.inputs[i]);
      inputs[i] = reinterpret_cast<std::uint64_t>(input.data);
      sizes[i] = input.elements();
      if (input.shape.empty()) continue;
      multiples |= address_in_elements(input) | (settings_.is_repeated[i] ? sizes[i] : 0);
    }
    context_.launch(element_job, {{"inputs", inputs},
                                  {"sizes", sizes},
                                  {"numbers", settings_.numbers},
                                  {"result", result.data},
                                  {"count", result.elements()},
                                  {"alignment", 1 << std::countr_zero(multiples)}});
  }

 private:
  Context& context_;
  Settings settings_;
};

}  // namespace

ElementGraph::ElementGraph(const Operation& operation, const Step& step, const Plan& plan,
                           std::vector<std::string> warnings)
    : output_port_(operation.outputs.at(0).name),
      output_(plan.outputs.at(output_port_)),
      header_(operation.header),
      warnings_(std::move(warnings)) {
  Node node{plan.element_wise.value(), {}, output_.dtype, operation.element_where};
  for (const Port& port : operation.inputs) {
    if (!step.has_input(port.name)) continue;
    const ArraySpec& spec = step.input(port.name);
    if (!first_own_axis(spec, output_)) {
      refuse("{} works element by element, but '{}' is {} and '{}' is {}; only leading axes may be missing",
             operation.name, port.name, spec.to_string(), output_port_, output_.to_string());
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
  warnings_.insert(warnings_.begin(), producer.warnings_.begin(), producer.warnings_.end());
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

std::string ElementGraph::source(bool with_locations) const {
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
    const bool is_located = with_locations && !nodes_[i].where.file.empty();
    if (is_located) text += line_directive(nodes_[i].where);
    text += fmt::format("__device__ __forceinline__ auto kiln_element_{}({}) {{ return {}; }}\n", i,
                        join(parameters), nodes_[i].formula.expression);
    if (is_located)
      text += fmt::format("#line {} \"kiln/generated.cuh\"\n", std::ranges::count(text, '\n') + 2);
    calls += call_of(i, next_number);
  }
  std::vector<std::string> sources;
  std::string parameters;
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    const std::string_view type = kernel_type_of(inputs_[i].spec.dtype);
    const std::string_view with_axes = is_repeated(inputs_[i].spec, output_) ? "Repeated" : "Array";
    sources.push_back(fmt::format("{}<{}, {}>", inputs_[i].spec.rank() == 0 ? "Scalar" : with_axes, type, i));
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
  ElementTask::Settings settings{.inputs = {}, .is_repeated = {}, .output = output_port_, .fused = fused};
  std::size_t element_bytes = size_of(output_.dtype);
  std::size_t widest_bytes = element_bytes;
  for (int axis = 0; axis < output_.rank(); ++axis) plan.splits[axis].axes[output_port_] = axis;
  for (const auto& [port, spec] : inputs_) {
    settings.inputs.push_back(port);
    settings.is_repeated.push_back(is_repeated(spec, output_));
    if (spec.rank() == 0) continue;
    if (!settings.is_repeated.back()) element_bytes += size_of(spec.dtype);
    widest_bytes = std::max(widest_bytes, size_of(spec.dtype));
    for (int axis = first_own_axis(spec, output_).value(); axis < spec.rank(); ++axis)
      plan.splits[axis + output_.rank() - spec.rank()].axes[port] = axis;
  }
  auto* slot = settings.numbers.data();
  for (const Node& node : nodes_) {
    for (const auto& [name, number] : node.formula.numbers)
      std::memcpy(slot++, number.data(), std::min(number.size(), sizeof *slot));
  }

  // The digest files each formula's tuning result apart from those of the plugin's other formulas.
  JobRequest request{
      .constants = {{"FORMULA", "digest_" + digest_of(std::array{source(false)}).substr(0, 12)}},
      .facts = {{"elements", output_.elements()},
                {"element_bytes", element_bytes},
                {"widest_bytes", widest_bytes}},
      .generated = source(true)};
  if (!header_.empty()) request.constants.emplace_back("ELEMENT_HEADER", header_.string());
  for (const std::string& warning : warnings_) step.warn(warning);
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
