// What no plugin changes is written in share/kiln/schemas. This adds the operations to it.
#include <algorithm>

#include "cli/commands.hpp"
#include "cli/operation_text.hpp"
#include "cli/value_schemas.hpp"
#include "core/files.hpp"
#include "core/named.hpp"
#include "kiln/error.hpp"
#include "kiln/json.hpp"

namespace kiln::cli {
namespace {

Value::Map written_schema(const std::string& name) {
  Diagnostics diagnostics;
  const Node root = load_yaml(install_prefix() / "share/kiln/schemas" / (name + ".yaml"), diagnostics);
  diagnostics.throw_if_any();
  return root.to_value().as_map();
}

Value::Map with_description(Value::Map schema, const std::string& description) {
  if (!description.empty()) set(schema, "description", description);
  return schema;
}

// Matches a mapping that has `key`, with a value that matches `value`.
Value::Map having(const std::string& key, const Value::Map& value) {
  return {{"type", "object"}, {"required", Value::List{key}}, {"properties", Value::Map{{key, value}}}};
}

// As a step may name them: NAME for all jobs that have it, and JOB.NAME for one.
std::vector<Macro> macros_of(const Operation& operation) {
  std::vector<Macro> macros;
  const auto add = [&](const std::string& name, const std::string& summary, const Value::List& values) {
    auto macro = std::ranges::find(macros, name, &Macro::name);
    if (macro == macros.end()) macro = macros.insert(macro, Macro{name, summary, {}, {}});
    if (macro->summary != summary) macro->summary = "Its meaning depends on the job; see `kiln ops`.";
    for (const Value& value : values) {
      if (!contains(macro->values, value)) macro->values.push_back(value);
    }
  };
  for (const auto& job : operation.jobs) {
    for (const std::string& name : job->macro_names()) {
      std::string summary = name == kernel_macro ? "Picks the algorithm." : "";
      for (const Kernel& kernel : job->kernels) {
        const Macro* declared = find_named(kernel.macros, name);
        if (declared != nullptr && summary.empty()) summary = declared->summary;
      }
      add(name, summary, job->values_of(name));
      add(job->name + "." + name, summary, job->values_of(name));
    }
  }
  return macros;
}

class PipelineSchema {
 public:
  void add(const Operation& operation) {
    names_.emplace_back(operation.name);
    summaries_.emplace_back(operation.summary);
    cases_.emplace_back(
        Value::Map{{"if", having("op", {{"const", operation.name}})}, {"then", schema_at(operation.name)}});
    steps_.emplace_back(operation.name, step_of(operation));
  }

  Value::Map finish() {
    Value::Map schema = written_schema("pipeline");
    Value::Map definitions = member(schema, "definitions").as_map();
    const Param accuracy{"", "", "", {{ParamType::Scalar::string}}, accuracy_names, {}, {}, {}};
    set(definitions, "accuracy_class", values_.of_param(accuracy));
    // Draft 7 allows no empty list in these two.
    const Value::Map names = {{"enum", names_},
                              {"enumDescriptions", summaries_},
                              {"errorMessage", "Unknown operation; `kiln ops` lists them."}};
    set(definitions, "operation_name", names_.empty() ? Value(false) : names);
    set(definitions, "step_of_operation", cases_.empty() ? Value::Map{} : Value::Map{{"allOf", cases_}});
    definitions.insert(definitions.end(), steps_.begin(), steps_.end());
    definitions.insert(definitions.end(), values_.definitions().begin(), values_.definitions().end());
    set(schema, "definitions", definitions);
    return schema;
  }

 private:
  Value::Map step_of(const Operation& operation) {
    Value::Map keys;
    Value::List demands;
    for (const Param& param : operation.params) {
      keys.emplace_back(param.name, param_of(param));
      if (!param.is_required()) continue;
      const Value::Map given = {{"not", Value::Map{{"type", "null"}}}};
      demands.emplace_back(
          Value::Map{{"if", having("sweep", having(param.name, {}))}, {"else", having(param.name, given)}});
    }
    for (const std::string& key : step_keys)
      keys.emplace_back(key, Value::Map{{"$ref", "#/definitions/step/properties/" + key}});
    set(keys, "inputs", inputs_of(operation));
    add_macros_and_sweep(keys, operation);
    Value::Map step = {{"title", operation.name}, {"properties", keys}, {"additionalProperties", false}};
    if (!demands.empty()) set(step, "allOf", demands);
    return with_description(step, sentences({operation.summary, operation.description}));
  }

  Value::Map param_of(const Param& param) {
    Value::Map schema = values_.of_param(param);
    if (param.fallback) set(schema, "default", param.fallback->to_value());
    const std::string facts = fmt::format("Takes {}; {}.", describe_values(param), describe_default(param));
    return with_description(schema, sentences({param.summary, facts}));
  }

  Value::Map inputs_of(const Operation& operation) {
    Value::Map ports;
    for (const Port& port : operation.inputs) {
      const std::string array = describe_array(port);
      const std::string about = sentences({describe_purpose(port), array.empty() ? "" : "(" + array + ")"});
      ports.emplace_back(port.name, with_description(schema_at("source"), about));
    }
    return values_.mapping_of(ports, false);
  }

  void add_macros_and_sweep(Value::Map& keys, const Operation& operation) {
    Value::Map pins;
    Value::Map lists;
    for (const Param& param : operation.params) {
      const Value::Map one = values_.of_param(param);
      set(lists, param.name,
          with_description({{"anyOf", Value::List{values_.list_of(one), one}}}, param.summary));
    }
    for (const Macro& macro : macros_of(operation)) {
      const bool is_needless = operation.jobs.size() == 1 && macro.name.find('.') != std::string::npos;
      const auto entry = [&](Value::Map schema) {
        if (is_needless) set(schema, "doNotSuggest", true);
        return with_description(std::move(schema), macro.summary);
      };
      set(pins, macro.name, entry(values_.one_of(macro.values)));
      set(lists, macro.name, entry(values_.one_or_list_of(macro.values)));
    }
    set(keys, "macros", values_.mapping_of(pins, true));
    set(keys, "sweep", values_.mapping_of(lists, false));
  }

  ValueSchemas values_;
  Value::List names_;
  Value::List summaries_;
  Value::List cases_;
  Value::Map steps_;
};

}  // namespace

void print_pipeline_schema(Engine& engine) {
  PipelineSchema schema;
  for (const Manifest* manifest : usable_manifests(engine, Needs::library)) {
    for (const Operation& operation : manifest->operations) schema.add(operation);
  }
  fmt::print("{}", to_json(schema.finish()));
}

void print_manifest_schema() { fmt::print("{}", to_json(written_schema("manifest"))); }

}  // namespace kiln::cli
