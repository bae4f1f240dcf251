#include "author/test_case.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/named.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"

namespace kiln::author {
namespace fs = std::filesystem;
namespace {

constexpr int test_format = 1;
// Every run copies each array several times.
constexpr double most_elements = 1 << 26;

class CaseReader {
 public:
  CaseReader(Plugin& plugin, Registry& registry) : plugin_(plugin), registry_(registry) {}

  void read_file(const fs::path& path) {
    folder_ = path.parent_path();
    const Node root = load_yaml(path, diagnostics_);
    const Fields fields(root, "a test file", {"version", "made_up", "cases"}, diagnostics_);
    fields.check_version("version", test_format);
    fields.require("cases");
    const bool is_complete = fields.get("made_up") != nullptr && !fields.flag("made_up");
    for (const Node& node : fields.list("cases")) {
      auto one = read_case(node);
      if (!one) continue;
      if (is_complete) written_.complete_operations.push_back(one->operation);
      written_.cases.push_back(std::move(*one));
    }
  }

  WrittenCases finish() {
    diagnostics_.throw_if_any();
    return std::move(written_);
  }

 private:
  std::optional<TestCase> read_case(const Node& node) {
    const Fields fields(node, "a case", {"op", "inputs", "params", "expect", "tolerance"}, diagnostics_);
    const Node* name = fields.require("op");
    const Operation* operation = name != nullptr ? read_operation(*name, false) : nullptr;
    if (operation == nullptr) return std::nullopt;
    TestCase one{operation, node.where, {}, read_params(fields, *operation), {}, fields.number("tolerance")};
    if (one.tolerance.value_or(0) < 0) diagnostics_.add(node.where, "'tolerance' cannot be negative");
    for (const auto& entry : fields.entries("inputs")) {
      if (!is_among(entry, names_of(operation->inputs), "input")) continue;
      one.inputs[entry.key] = read_input(entry);
      check_fit(one.inputs[entry.key], *find_named(operation->inputs, entry.key), entry.where);
    }
    for (const auto& entry : fields.entries("expect")) {
      if (is_among(entry, names_of(operation->outputs), "output"))
        one.expected[entry.key] = read_expectation(entry, *operation);
    }
    return one;
  }

  const Operation* read_operation(const Node& name, bool may_be_foreign) {
    try {
      if (may_be_foreign && name.text.find('.') != std::string::npos)
        return registry_.find(name.text).operation;
      return &find_operation(plugin_, name.text);
    } catch (const Error& error) {
      diagnostics_.add(name.where, "{}", error.what());
      return nullptr;
    }
  }

  bool is_among(const Node::Entry& entry, const std::vector<std::string>& names, std::string_view what) {
    if (contains(names, entry.key)) return true;
    diagnostics_.add(entry.where, "the operation has no {} '{}'; {}", what, entry.key,
                     suggest(entry.key, names));
    return false;
  }

  Value::Map read_params(const Fields& fields, const Operation& operation) {
    Value::Map params;
    for (const auto& entry : fields.entries("params")) {
      if (!is_among(entry, names_of(operation.params), "parameter")) continue;
      if (auto given = read_param_value(*find_named(operation.params, entry.key), entry.value, diagnostics_))
        params.emplace_back(entry.key, std::move(given->value));
    }
    for (const Param& param : operation.params) {
      if (!param.is_required() || (fields.get("params") && fields.get("params")->find(param.name))) continue;
      diagnostics_.add(fields.where(), "{} needs the parameter '{}' under 'params': {}", operation.name,
                       param.name, param.describe_type());
    }
    return params;
  }

  fs::path read_path(const Fields& fields) {
    const Node* name = fields.get("file");
    if (name == nullptr) return {};
    fs::path path = folder_ / fields.text("file");
    if (std::error_code unreadable; !fs::exists(path, unreadable))
      diagnostics_.add(name->where, "{}: no such file; a relative path starts at the test file's folder",
                       path.string());
    return path;
  }

  TestInput read_made_input(const Node::Entry& entry) {
    const Fields fields(entry.value, "an input that an operation makes", {"op", "params"}, diagnostics_);
    const Node* name = fields.require("op");
    const Operation* maker = name != nullptr ? read_operation(*name, true) : nullptr;
    if (maker == nullptr) return {};
    if (maker->outputs.empty() || std::ranges::any_of(maker->inputs, is_required))
      diagnostics_.add(name->where,
                       "{} cannot make an input; that takes one with an output, which needs no input",
                       maker->name);
    return {.maker = maker, .params = read_params(fields, *maker)};
  }

  TestInput read_input(const Node::Entry& entry) {
    if (entry.value.find("op") != nullptr) return read_made_input(entry);
    const Fields fields(entry.value, "the input '" + entry.key + "'",
                        {"file", "shape", "dtype", "axes", "range", "seed", "op"}, diagnostics_);
    TestInput input{.file = read_path(fields), .dtype = parse_dtype(fields.text("dtype"))};
    if (const Node* dtype = fields.get("dtype"); dtype != nullptr && !input.dtype)
      diagnostics_.add(dtype->where, "unknown dtype {}; use NumPy's name, such as float32",
                       dtype->describe());
    for (const Node& axis : fields.list("axes")) input.axes.push_back(axis.text);
    if (const Node* seed = fields.get("seed")) {
      input.seed = parse_int(seed->text).value_or(-1);
      if (*input.seed < 0)
        diagnostics_.add(seed->where, "a seed is a whole number, not {}", seed->describe());
    }
    for (const Node& end : fields.list("range")) input.range.push_back(parse_number(end.text).value_or(NAN));
    if (const Node* range = fields.get("range");
        range && (input.range.size() != 2 || !(input.range[0] <= input.range[1])))
      diagnostics_.add(range->where, "'range' takes the least and the greatest value, as in [-1, 1]");
    if (fields.get("shape") != nullptr) input.shape = read_shape(fields);
    if (!input.file.empty() && (input.shape || fields.get("range") || fields.get("seed")))
      diagnostics_.add(entry.where, "'shape', 'range' and 'seed' are for random inputs, not for a 'file'");
    return input;
  }

  void check_fit(const TestInput& input, const Port& port, const Location& where) {
    if (input.dtype && !port.dtypes.empty() && !contains(port.dtypes, *input.dtype))
      diagnostics_.add(where, "the manifest's '{}' does not take {}", port.name, name_of(*input.dtype));
    if (input.shape && !port.ranks.empty() && !contains(port.ranks, static_cast<int>(input.shape->size())))
      diagnostics_.add(where, "the manifest's '{}' does not take the rank {}", port.name,
                       input.shape->size());
  }

  Shape read_shape(const Fields& fields) {
    Shape shape;
    double elements = 1;
    for (const Node& size : fields.list("shape")) {
      elements *= static_cast<double>(shape.emplace_back(parse_int(size.text).value_or(0)));
      if (shape.back() < 1)
        diagnostics_.add(size.where, "a size is a whole number from 1, not {}", size.describe());
    }
    if (elements > most_elements)
      diagnostics_.add(fields.where(), "a test's input may have {} elements at most", most_elements);
    return shape;
  }

  Expectation read_expectation(const Node::Entry& entry, const Operation& tested) {
    const Fields fields(entry.value, "what is expected of '" + entry.key + "'",
                        {"file", "expression", "op", "params"}, diagnostics_);
    Expectation expectation{read_path(fields)};
    const Node* expression = fields.get("expression");
    const Node* other = fields.get("op");
    const int kinds = int{fields.get("file") != nullptr} + int{expression != nullptr} + int{other != nullptr};
    if (!entry.value.is_scalar() && (kinds != 1 || (fields.get("params") != nullptr && other == nullptr)))
      diagnostics_.add(entry.where, "give one of 'file', 'expression', and 'op' with its 'params'");
    if (expression != nullptr) expectation.expression = read_expression(*expression, tested);
    if (other != nullptr) expectation.operation = read_operation(*other, true);
    if (expectation.operation != nullptr) expectation.params = read_params(fields, *expectation.operation);
    return expectation;
  }

  std::optional<Formula> read_expression(const Node& node, const Operation& tested) {
    std::optional<Formula> formula = read_formula(node, diagnostics_);
    if (!formula) return formula;
    std::vector<std::string> known = names_of(tested.inputs);
    for (const Param& param : tested.params) known.push_back(param.name);
    for (const std::string& name : formula->expression.names()) {
      if (!contains(known, name))
        diagnostics_.add(node.where, "unknown name '{}'; {}", name, suggest(name, known));
    }
    return formula;
  }

  Plugin& plugin_;
  Registry& registry_;
  fs::path folder_;
  Diagnostics diagnostics_;
  WrittenCases written_;
};

}  // namespace

WrittenCases read_test_cases(Plugin& plugin, Registry& registry) {
  std::set<fs::path> files;
  std::error_code no_tests;
  for (const auto& entry : fs::directory_iterator(plugin.folder() / "tests", no_tests)) {
    const fs::path& path = entry.path();
    const bool is_hidden = path.filename().string().starts_with('.');
    if (!is_hidden && (path.extension() == ".yaml" || path.extension() == ".yml")) files.insert(path);
  }
  CaseReader reader(plugin, registry);
  for (const fs::path& path : files) reader.read_file(path);
  return reader.finish();
}

const Operation& find_operation(Plugin& plugin, const std::string& name) {
  const std::string full_name = name.find('.') == std::string::npos ? plugin.name() + "." + name : name;
  const std::vector<Operation>& operations = plugin.manifest().operations;
  const Operation* operation = find_named(operations, full_name);
  if (operation == nullptr)
    refuse("{} has no operation '{}'; {}", plugin.name(), name, suggest(full_name, names_of(operations)));
  return *operation;
}

}  // namespace kiln::author
