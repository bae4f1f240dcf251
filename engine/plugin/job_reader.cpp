#include <algorithm>

#include "core/named.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"
#include "plugin/job.hpp"
#include "plugin/names.hpp"

namespace kiln {
namespace {

const std::vector<std::string> kernel_keys = {"summary",     "source", "entry",    "args",         "macros",
                                              "constraints", "block",  "grid",     "shared_bytes", "accuracy",
                                              "tolerance",   "verify", "requires", "let"};

std::vector<Formula> read_formulas(std::span<const Node> nodes, Diagnostics& diagnostics) {
  std::vector<Formula> formulas;
  for (const Node& node : nodes) {
    if (auto formula = read_formula(node, diagnostics)) formulas.push_back(std::move(*formula));
  }
  return formulas;
}

std::vector<Formula> read_dimensions(const Fields& fields, std::string_view key, Diagnostics& diagnostics) {
  const Node* node = fields.require(key);
  if (node != nullptr && (fields.list(key).empty() || fields.list(key).size() > 3)) {
    diagnostics.add(node->where, "'{}' needs one to three sizes; quote an expression that holds a comma",
                    key);
  }
  return read_formulas(fields.list(key), diagnostics);
}

std::optional<Formula> read_accuracy(const Node* node, Diagnostics& diagnostics) {
  if (node == nullptr) return std::nullopt;
  if (!is_identifier(node->text)) return read_formula(*node, diagnostics);
  const std::string name = to_lower(node->text);
  if (!contains(accuracy_names, name)) {
    diagnostics.add(node->where, "unknown accuracy class '{}'; {}", node->text,
                    suggest(node->text, accuracy_names));
  }
  return Formula{Expression("'" + name + "'"), node->where};
}

Macro read_macro(const Node::Entry& entry, Diagnostics& diagnostics) {
  const Fields fields(entry.value, "the macro '" + entry.key + "'", {"values", "default", "summary"},
                      diagnostics);
  Macro macro{entry.key, fields.text("summary"), {}, {}};
  if (!is_name(entry.key) || entry.key == kernel_macro) {
    diagnostics.add(entry.where, "'{}' cannot name a macro; use a C identifier other than KERNEL", entry.key);
  }
  for (const Node& node : fields.list("values")) {
    const Value value = node.to_value();
    const Value& first = macro.values.empty() ? value : macro.values[0];
    if (!value.is_number() && !value.is_bool() && !is_identifier(node.text)) {
      diagnostics.add(node.where, "a macro's value must be a number, true, false or one word, not {}{}",
                      node.describe(), decimal_point_advice(node.text));
    } else if (value.is_number() != first.is_number() || value.is_bool() != first.is_bool()) {
      diagnostics.add(node.where, "the values of {} must all be of one type", entry.key);
    } else if (!contains(macro.values, value)) {
      macro.values.push_back(value);
    }
  }
  if (fields.list("values").empty()) diagnostics.add(entry.where, "the macro '{}' needs 'values'", entry.key);
  if (macro.values.empty()) return macro;

  // One fraction makes them all floats, so that `1` does not turn the kernel's arithmetic into integers.
  const auto is_fraction = [](const Value& value) { return value.is_number() && !value.is_int(); };
  if (std::any_of(macro.values.begin(), macro.values.end(), is_fraction)) {
    for (Value& value : macro.values) value = value.as_number();
  }
  const Node* fallback = fields.get("default");
  const auto found = fallback ? std::find(macro.values.begin(), macro.values.end(), fallback->to_value())
                              : macro.values.begin();
  if (found != macro.values.end()) {
    macro.fallback = *found;
  } else {
    diagnostics.add(fallback->where, "the default of {} must be among its values {}", entry.key,
                    Value(macro.values).to_string());
  }
  return macro;
}

void read_requirements(Kernel& kernel, const Node& node, Diagnostics& diagnostics) {
  const Fields fields(node, "'requires'", {"backend", "arch"}, diagnostics);
  if (const auto backend = fields.choice("backend", {"cpu", "cuda"})) {
    kernel.required_backend = *backend == 0 ? Target::Backend::cpu : Target::Backend::cuda;
  }
  if (const Node* arch = fields.get("arch")) {
    kernel.required_arch = Target::parse(to_lower(arch->text));
    if (!kernel.required_arch || !kernel.required_arch->is_cuda()) {
      diagnostics.add(arch->where, "'arch' must be like sm_80 or sm_90a, not {}", arch->describe());
    }
  }
}

Kernel read_kernel(const Job& job, const std::string& name, const Fields& fields, Diagnostics& diagnostics) {
  Kernel kernel;
  kernel.name = name;
  kernel.summary = fields.text("summary");
  kernel.source = (job.plugin_folder / fields.required_text("source")).lexically_normal();
  std::error_code unreadable;
  if (const Node* source = fields.get("source"); source && !is_regular_file(kernel.source, unreadable)) {
    diagnostics.add(source->where, "the kernel source {} does not exist", kernel.source.string());
  }
  kernel.entry = fields.required_text("entry");
  if (const Node* entry = fields.get("entry"); entry && !is_identifier(kernel.entry)) {
    diagnostics.add(entry->where, "'entry' must name an extern \"C\" function, not {}", entry->describe());
  }
  for (const auto& entry : fields.entries("macros")) kernel.macros.push_back(read_macro(entry, diagnostics));
  for (const auto& entry : fields.entries("let")) {
    check_name(entry.key, entry.where, "an expression", diagnostics);
    if (auto formula = read_formula(entry.value, diagnostics))
      kernel.definitions.emplace_back(entry.key, *formula);
  }
  kernel.constraints = read_formulas(fields.list("constraints"), diagnostics);
  kernel.args = read_formulas(fields.list("args"), diagnostics);
  kernel.block = read_dimensions(fields, "block", diagnostics);
  kernel.grid = read_dimensions(fields, "grid", diagnostics);
  if (const Node* node = fields.get("shared_bytes")) kernel.shared_bytes = read_formula(*node, diagnostics);
  if (const Node* node = fields.get("tolerance")) kernel.tolerance = read_formula(*node, diagnostics);
  if (const Node* node = fields.get("requires")) read_requirements(kernel, *node, diagnostics);
  kernel.accuracy = read_accuracy(fields.get("accuracy"), diagnostics);
  kernel.verify = static_cast<Verify>(fields.choice("verify", verify_names).value_or(0));
  return kernel;
}

ShippedSet read_macro_set(const Job& job, const Node& node, Diagnostics& diagnostics) {
  ShippedSet set;
  if (!node.is_map()) diagnostics.add(node.where, "a macro set must be a mapping, not {}", node.describe());
  for (const auto& entry : node.entries) {
    const Value::List values = job.values_of(entry.key);
    if (values.empty() && equal_ignoring_case(entry.key, "when")) {
      set.when = read_formula(entry.value, diagnostics);
    } else if (values.empty()) {
      diagnostics.add(entry.where, "unknown macro '{}'; {}", entry.key,
                      suggest(entry.key, job.macro_names()));
    } else if (!contains(values, entry.value.to_value())) {
      diagnostics.add(entry.value.where, "{} cannot be {}; its values are {}", entry.key,
                      entry.value.describe(), Value(values).to_string());
    } else {
      set.macros.emplace_back(entry.key, entry.value.to_value());
    }
  }
  return set;
}

void read_macro_sets(Job& job, const Fields& fields, Diagnostics& diagnostics) {
  if (const Node* node = fields.get("reference"))
    job.reference = read_macro_set(job, *node, diagnostics).macros;
  for (const auto& [written, where, sets] : fields.entries("shipped")) {
    const std::string target = to_lower(written);
    const auto parsed = Target::parse(target);
    if (target != "cuda" && (!parsed || parsed->arch_specific)) {
      diagnostics.add(where, "unknown target '{}'; use cpu, cuda or one like sm_90", target);
    }
    for (const Node& node : sets.is_list() ? sets.items : std::vector{sets}) {
      job.shipped[target].push_back(read_macro_set(job, node, diagnostics));
    }
  }
}

void read_work(Job& job, const Node* node, Diagnostics& diagnostics) {
  if (node == nullptr) return;
  const Fields fields(*node, "'work'", {"amount", "unit"}, diagnostics);
  const std::string unit = fields.required_text("unit");
  const Node* amount = fields.require("amount");
  if (amount == nullptr) return;
  if (auto formula = read_formula(*amount, diagnostics)) job.work = Work{std::move(*formula), unit};
}

}  // namespace

std::optional<Formula> read_formula(const Node& node, Diagnostics& diagnostics) {
  if (!node.is_scalar()) {
    diagnostics.add(node.where, "expected an expression, not {}; put it in quotes", node.describe());
    return std::nullopt;
  }
  try {
    return Formula{Expression(node.text), node.where};
  } catch (const Error& error) {
    // In a list in brackets, YAML cuts "min(a, b)" at the comma.
    const bool is_cut =
        !node.quoted && std::ranges::count(node.text, '(') > std::ranges::count(node.text, ')');
    diagnostics.add(node.where, "{}{}", error.what(),
                    is_cut ? "; if a comma follows, put the expression in quotes" : "");
    return std::nullopt;
  }
}

void read_job_with_kernels(Job& job, const Fields& fields, Diagnostics& diagnostics) {
  for (const auto& entry : fields.entries("kernels")) {
    check_name(entry.key, entry.where, "a kernel", diagnostics);
    const Fields kernel(entry.value, "the kernel '" + entry.key + "'", kernel_keys, diagnostics);
    job.kernels.push_back(read_kernel(job, entry.key, kernel, diagnostics));
  }
  if (job.kernels.empty()) diagnostics.add(fields.where(), "'kernels' must hold at least one kernel");
  read_macro_sets(job, fields, diagnostics);
  read_work(job, fields.get("work"), diagnostics);
}

void read_job(Job& job, const Node& node, Diagnostics& diagnostics) {
  if (node.find("kernels") != nullptr) {
    const Fields fields(node, "a job", {"summary", "kernels", "shipped", "reference", "work"}, diagnostics);
    job.summary = fields.text("summary");
    read_job_with_kernels(job, fields, diagnostics);
    return;
  }
  std::vector<std::string> keys = kernel_keys;
  keys.insert(keys.end(), {"shipped", "reference", "work"});
  const Fields fields(node, "a kernel", keys, diagnostics);
  job.kernels.push_back(read_kernel(job, "", fields, diagnostics));
  read_macro_sets(job, fields, diagnostics);
  read_work(job, fields.get("work"), diagnostics);
}

}  // namespace kiln
