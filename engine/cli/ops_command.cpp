#include "cli/commands.hpp"
#include "cli/operation_text.hpp"
#include "cli/terminal.hpp"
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

// The facts go on a line of their own, below the summary.
void add_entry(Rows& rows, const std::string& name, const std::string& summary, const std::string& facts) {
  rows.push_back({name, summary.empty() ? facts : std::string(trim(summary))});
  if (!summary.empty() && !facts.empty()) rows.push_back({"", facts});
}

Rows port_rows(const std::vector<Port>& ports) {
  Rows rows;
  for (const Port& port : ports) add_entry(rows, port.name, describe_purpose(port), describe_array(port));
  return rows;
}

Rows param_rows(const std::vector<Param>& params) {
  Rows rows;
  for (const Param& param : params)
    add_entry(rows, param.name, param.summary, describe_values(param) + "; " + describe_default(param));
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
  if (const std::string needed = describe_requirements(kernel); !needed.empty())
    rows.push_back({"runs on", needed});
  rows.push_back({"accuracy", describe_accuracy(kernel)});
  print_table(rows, "  ");
}

void describe(const Operation& operation) {
  fmt::print("{}: {}\n", operation.name, printable(operation.summary));
  if (!operation.description.empty()) fmt::print("\n{}\n", printable(trim(operation.description)));
  print_section("Inputs", port_rows(operation.inputs));
  print_section("Outputs", port_rows(operation.outputs));
  print_section("Parameters", param_rows(operation.params));
  for (const auto& job : operation.jobs) {
    if (!job->summary.empty()) fmt::print("\nJob {}: {}\n", job->name, printable(trim(job->summary)));
    for (const Kernel& kernel : job->kernels) print_kernel(*job, kernel);
  }
}

void list_operations(const std::vector<const Manifest*>& manifests) {
  Rows rows;
  for (const Manifest* manifest : manifests) {
    for (const Operation& operation : manifest->operations)
      rows.push_back({operation.name, operation.summary});
  }
  print_table(rows);
}

}  // namespace

void ops(Engine& engine, const std::string& name) {
  if (name.empty()) return list_operations(usable_manifests(engine, Needs::library));
  for (Plugin& plugin : engine.registry().plugins()) {
    if (plugin.name() != name) continue;
    plugin.load();
    return list_operations({&plugin.manifest()});
  }
  describe(*engine.registry().find(name).operation);
}

}  // namespace kiln::cli
