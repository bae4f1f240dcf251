#include "cli/commands.hpp"
#include "cli/terminal.hpp"
#include "core/named.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"

namespace kiln::cli {
namespace {

using Rows = std::vector<std::vector<std::string>>;

void print_section(const std::string& title, const Rows& rows) {
  if (rows.empty()) return;
  fmt::print("\n{}\n", printable(title));
  print_table(rows, "  ");
}

Rows port_rows(const std::vector<Port>& ports) {
  Rows rows;
  for (const Port& port : ports) {
    std::vector<std::string> dtypes;
    std::vector<std::string> facts;
    dtypes.reserve(port.dtypes.size());
    for (const DType dtype : port.dtypes) dtypes.emplace_back(name_of(dtype));
    if (!port.like.empty()) facts.push_back("like " + port.like);
    if (!dtypes.empty()) facts.push_back(dtypes.size() > 4 ? "several types" : join(dtypes, "|"));
    for (const int rank : port.ranks) facts.push_back(fmt::format("{}-D", rank));
    if (port.is_ragged) facts.emplace_back("ragged");
    if (port.optional) facts.emplace_back("optional");
    rows.push_back({port.name, join(facts), port.summary});
  }
  return rows;
}

Rows param_rows(const std::vector<Param>& params) {
  Rows rows;
  for (const Param& param : params) {
    std::string fallback = param.optional ? "optional" : "required";
    if (param.fallback) fallback = "default " + param.fallback->to_value().to_string();
    rows.push_back({param.name, param.summary});
    rows.push_back(
        {"", param.describe_type() + (param.unit.empty() ? "" : ", in " + param.unit) + "; " + fallback});
  }
  return rows;
}

void print_kernel(const Job& job, const Kernel& kernel) {
  fmt::print("\nKernel {}{}\n", job.name, kernel.name.empty() ? "" : " (KERNEL: " + kernel.name + ")");
  if (!kernel.summary.empty()) fmt::print("  {}\n", printable(kernel.summary));
  Rows rows;
  for (const Macro& macro : kernel.macros) {
    rows.push_back({macro.name, Value(macro.values).to_string(), "default " + macro.fallback.to_string(),
                    macro.summary});
  }
  for (const Formula& constraint : kernel.constraints)
    rows.push_back({"constraint", constraint.expression.text()});
  rows.push_back({"accuracy", kernel.accuracy ? kernel.accuracy->expression.text() : "'exact'"});
  print_table(rows, "  ");
}

void describe(const Operation& operation) {
  fmt::print("{}: {}\n", operation.name, printable(operation.summary));
  if (!operation.description.empty()) fmt::print("\n{}\n", printable(trim(operation.description)));
  print_section("Inputs", port_rows(operation.inputs));
  print_section("Outputs", port_rows(operation.outputs));
  print_section("Parameters", param_rows(operation.params));
  for (const auto& job : operation.jobs) {
    for (const Kernel& kernel : job->kernels) print_kernel(*job, kernel);
  }
}

void add_rows(Plugin& plugin, Rows& rows) {
  plugin.load();
  for (const Operation& operation : plugin.manifest().operations)
    rows.push_back({operation.name, operation.summary});
}

}  // namespace

void ops(Engine& engine, const std::string& name) {
  Rows rows;
  for (Plugin& plugin : engine.registry().plugins()) {
    if (plugin.name() == name) add_rows(plugin, rows);
    if (!name.empty()) continue;
    try {
      add_rows(plugin, rows);
    } catch (const Error& error) {
      engine.warn(fmt::format("the plugin '{}' cannot be used:\n{}", plugin.name(), error.what()));
    }
  }
  if (rows.empty() && !name.empty()) describe(*engine.registry().find(name).operation);
  print_table(rows);
}

}  // namespace kiln::cli
