// The reference pages: one for each plugin, and an index.
#include <algorithm>
#include <map>

#include "cli/commands.hpp"
#include "cli/markdown.hpp"
#include "cli/operation_text.hpp"
#include "core/files.hpp"
#include "core/named.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"

namespace kiln::cli {
namespace reference {
namespace {

namespace fs = std::filesystem;
using markdown::blocks;
using markdown::code;
using markdown::link;
using markdown::table;
using markdown::text;
using Cells = std::vector<std::vector<std::string>>;

// A file is replaced only if it starts with the first.
const std::string page_mark = "<!-- Written by `kiln ops --markdown`";
const std::string page_notice = page_mark + " from the manifests. Edit those, not this page. -->";

std::string port_table(const std::string& title, const std::vector<Port>& ports) {
  Cells rows;
  for (const Port& port : ports)
    rows.push_back({code(port.name), text(describe_array(port)), text(describe_purpose(port))});
  return table({title, "Array", "Meaning"}, rows);
}

std::string param_table(const std::vector<Param>& params) {
  Cells rows;
  for (const Param& param : params) {
    const std::string fallback =
        param.fallback ? code(param.fallback->to_value().to_string()) : describe_default(param);
    rows.push_back({code(param.name), text(describe_values(param)), fallback, text(param.summary)});
  }
  return table({"Parameter", "Values", "Default", "Meaning"}, rows);
}

std::string operation_table(const Manifest& manifest, const std::string& page) {
  Cells rows;
  for (const Operation& operation : manifest.operations)
    rows.push_back({link(code(operation.name), operation.name, page), text(operation.summary)});
  return table({"Operation", "Summary"}, rows);
}

std::string operation_section(const Operation& operation) {
  std::vector<std::string> jobs;
  jobs.reserve(operation.jobs.size());
  for (const auto& job : operation.jobs) jobs.push_back(link(code(job->name), "Job " + job->name));
  return blocks({"## " + text(operation.name), text(operation.summary), text(operation.description),
                 port_table("Input", operation.inputs), port_table("Output", operation.outputs),
                 param_table(operation.params),
                 jobs.empty() ? "It runs on the host." : "Its macros are those of " + join(jobs) + "."});
}

std::string kernel_section(const Kernel& kernel) {
  Cells rows;
  for (const Macro& macro : kernel.macros) {
    std::vector<std::string> values;
    values.reserve(macro.values.size());
    for (const Value& value : macro.values) values.push_back(code(value.to_string()));
    rows.push_back({code(macro.name), join(values), code(macro.fallback.to_string()), text(macro.summary)});
  }
  std::vector<std::string> constraints;
  constraints.reserve(kernel.constraints.size());
  for (const Formula& constraint : kernel.constraints)
    constraints.push_back("- " + code(constraint.expression.text()));
  const std::string needed = describe_requirements(kernel);
  return blocks({sentences({kernel.name.empty() ? "" : "**" + code("KERNEL: " + kernel.name) + "**.",
                            text(kernel.summary), needed.empty() ? "" : "It runs on " + text(needed) + ".",
                            "Accuracy: " + code(describe_accuracy(kernel)) + "."}),
                 table({"Macro", "Values", "Default", "Meaning"}, rows),
                 constraints.empty() ? "" : "Constraints:", join(constraints, "\n")});
}

std::string job_sections(const Manifest& manifest) {
  std::vector<const Job*> jobs;
  for (const Operation& operation : manifest.operations) {
    for (const auto& job : operation.jobs) {
      if (!contains(jobs, job.get())) jobs.push_back(job.get());
    }
  }
  if (jobs.empty()) return "";
  std::vector<std::string> parts = {
      "## Jobs and their macros",
      "A step's `macros` pins one as `NAME`, or as `JOB.NAME` for one job alone. "
      "A set that is tuned or shipped for the device overrides the defaults."};
  for (const Job* job : jobs) {
    parts.insert(parts.end(), {"### Job " + text(job->name), text(job->summary)});
    for (const Kernel& kernel : job->kernels) parts.push_back(kernel_section(kernel));
  }
  return blocks(parts);
}

std::string plugin_page(const Manifest& manifest) {
  std::vector<std::string> parts = {page_notice, "# The plugin " + text(manifest.name),
                                    text(manifest.summary), operation_table(manifest, "")};
  for (const Operation& operation : manifest.operations) parts.push_back(operation_section(operation));
  parts.push_back(job_sections(manifest));
  return blocks(parts) + "\n";
}

std::string index_page(const std::vector<const Manifest*>& manifests) {
  std::vector<std::string> parts = {
      page_notice, "# Operations",
      "Each has its ports, parameters and macros on its plugin's page. `kiln ops NAME` prints the same."};
  for (const Manifest* manifest : manifests) {
    const std::string page = manifest->name + ".md";
    parts.insert(parts.end(), {fmt::format("## [{}]({})", text(manifest->name), page),
                               text(manifest->summary), operation_table(*manifest, page)});
  }
  return blocks(parts) + "\n";
}

const Manifest& manifest_named(Engine& engine, const std::string& name) {
  std::vector<std::string> known;
  for (Plugin& plugin : engine.registry().plugins()) {
    if (plugin.name() == name) return plugin.manifest();
    known.push_back(plugin.name());
  }
  refuse("--markdown writes a whole plugin's page, and '{}' is no plugin; {}", name, suggest(name, known));
}

void write_pages(const std::map<fs::path, std::string>& pages, const fs::path& folder) {
  std::error_code error;
  for (const auto& [name, page] : pages) {
    if (fs::exists(folder / name, error) && !read_file(folder / name).starts_with(page_mark))
      refuse("{} is not a page that Kiln wrote; move it, or name another folder", (folder / name).string());
  }
  fs::create_directories(folder, error);
  if (error) refuse("--markdown: the folder {} cannot be made: {}", folder.string(), error.message());
  for (const auto& [name, page] : pages) write_file_atomically(folder / name, page);
}

}  // namespace
}  // namespace reference

void write_reference(Engine& engine, const std::string& plugin, const std::filesystem::path& folder) {
  if (folder.empty()) refuse("--markdown needs the name of a folder");
  const std::vector<const Manifest*> manifests =
      plugin.empty() ? usable_manifests(engine, Needs::manifest)
                     : std::vector{&reference::manifest_named(engine, plugin)};
  std::map<std::filesystem::path, std::string> pages;
  if (plugin.empty()) pages["README.md"] = reference::index_page(manifests);
  for (const Manifest* manifest : manifests)
    pages[manifest->name + ".md"] = reference::plugin_page(*manifest);
  reference::write_pages(pages, folder);
}

}  // namespace kiln::cli
