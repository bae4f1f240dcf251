#include <algorithm>
#include <limits>

#include "author/new_plugin.hpp"
#include "author/operation_test.hpp"
#include "cli/pipeline_arguments.hpp"
#include "cli/terminal.hpp"
#include "core/files.hpp"
#include "core/named.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"

namespace kiln::cli {
namespace fs = std::filesystem;
namespace {

std::string quoted_for_shell(const std::string& word) {
  const auto is_plain = [](char c) {
    return is_identifier(std::string{'_', c}) || std::string_view("/.-+").find(c) != std::string_view::npos;
  };
  if (std::ranges::all_of(word, is_plain)) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

author::TestLimits limits_for(const std::string& variants, const std::string& arch) {
  author::TestLimits limits;
  if (!arch.empty()) limits.compile_only = parse_arch(arch);
  if (variants == "all") {
    limits.variants = std::numeric_limits<std::size_t>::max();
    limits.varies_element_wise = true;
  } else if (!variants.empty()) {
    const std::int64_t count = parse_int(variants).value_or(0);
    if (count < 1) refuse("--variants takes a number from 1, or all, not '{}'", variants);
    limits.variants = count;
  }
  return limits;
}

fs::path find_plugin_folder(Engine& engine, const fs::path& typed) {
  std::error_code unreadable;
  fs::path folder = typed.filename() == "plugin.yaml" ? fs::absolute(typed).parent_path() : typed;
  if (fs::exists(folder / "plugin.yaml", unreadable)) return folder;
  for (const Plugin& plugin : engine.registry().plugins()) {
    if (plugin.name() == typed) return plugin.folder();
  }
  Registry nearby({fs::is_directory(folder, unreadable) ? folder : "."});
  refuse("{} holds no plugin.yaml, and is no plugin on the path; name a plugin's folder{}", folder.string(),
         nearby.plugins().empty() ? "" : ", such as " + fs::proximate(nearby.plugins()[0].folder()).string());
}

// It comes first on the path, so that no other plugin of its name stands in for it.
Plugin& open_plugin(Engine& engine, const fs::path& folder) {
  std::vector<fs::path> path = default_plugin_path();
  path.insert(path.begin(), folder);
  engine.registry() = Registry(path);
  Plugin& plugin = engine.registry().plugins().at(0);
  plugin.load();
  return plugin;
}

void print_indented(std::string_view indent, std::string text) {
  for (std::size_t at = 0; (at = text.find('\n', at)) != std::string::npos;) text.insert(++at, indent);
  fmt::print("{}{}\n", indent, printable(text));
}

void print_gaps(const std::vector<author::Gap>& gaps, bool in_detail) {
  std::vector<std::string> subjects;
  for (const author::Gap& gap : gaps) {
    if (in_detail) print_indented("  ", "not tested: " + gap.detail);
    if (!in_detail && !contains(subjects, gap.subject)) subjects.push_back(gap.subject);
  }
  if (!subjects.empty()) print_indented("  ", "not tested: " + join(subjects));
}

void print_findings(const Operation& operation, const author::Findings& findings, const std::string& success,
                    bool in_detail) {
  const std::string extent =
      fmt::format("{} on {}", counted(findings.variants, "variant"), counted(findings.cases, "case"));
  if (!findings.failures.empty()) {
    fmt::print("{}: FAILED\n", operation.name);
  } else {
    fmt::print("{}: {}\n", operation.name, findings.cases > 0 ? success + ", " + extent : "NOT TESTED");
  }
  for (const author::Failure& failure : findings.failures) {
    for (const std::string& variant : failure.variants) print_indented("  ", variant);
    print_indented("    ", fmt::format("on {}:\n{}", failure.circumstance, failure.text));
  }
  print_gaps(findings.untested, in_detail);
  static_cast<void>(std::fflush(stdout));
}

}  // namespace

fs::path cmake_folder() { return install_prefix() / "lib/cmake/kiln"; }

void new_plugin(const AuthorArguments& arguments, const std::string& program) {
  const std::string& name = arguments.plugin;
  author::make_plugin(name, arguments.is_native);
  const std::string kiln = quoted_for_shell(program);
  std::vector<std::string> commands = {fmt::format("export KILN_PLUGIN_PATH=\"$PWD/{}\"", name),
                                       fmt::format("{} run {}/pipeline.yaml", kiln, name),
                                       fmt::format("{} test-plugin {}", kiln, name)};
  if (arguments.is_native) {
    const std::string package = quoted_for_shell(cmake_folder());
    commands.insert(commands.begin(), {fmt::format("cmake -S {0} -B {0}/build -Dkiln_DIR={1}", name, package),
                                       fmt::format("cmake --build {}/build", name)});
  }
  fmt::print("Made {0}/, which {0}/README.md explains. Next:\n\n  {1}\n", name,
             printable(join(commands, "\n  ")));
}

void test_plugin(Engine& engine, const AuthorArguments& arguments) {
  catch_interruptions(false);
  const author::TestLimits limits = limits_for(arguments.variants, arguments.arch);
  const double timeout_seconds = parse_duration("--timeout", arguments.timeout);
  Plugin& plugin = open_plugin(engine, find_plugin_folder(engine, arguments.plugin));
  std::vector<const Operation*> chosen;
  chosen.reserve(arguments.operations.size());
  for (const std::string& name : arguments.operations)
    chosen.push_back(&author::find_operation(plugin, name));
  const author::WrittenCases written = author::read_test_cases(plugin, engine.registry());

  const OpenedDevice opened = open_device(limits.compile_only ? "cpu" : arguments.device);
  if (!limits.compile_only) {
    engine.note(fmt::format("device: {} ({}){}", opened.device->id(), opened.device->name(),
                            opened.reason.empty() ? "" : ": " + opened.reason));
  }
  const std::string success = limits.compile_only ? "compiled for " + arguments.arch : "passed";
  author::Stand stand(engine, *opened.device, timeout_seconds);
  std::vector<std::string> failed;
  std::size_t passed = 0;
  std::size_t untested = 0;
  bool has_more_to_say = false;
  for (const Operation& operation : plugin.manifest().operations) {
    if (!chosen.empty() && !contains(chosen, &operation)) continue;
    const author::Findings findings = author::test_operation(stand, operation, written, limits);
    const bool in_detail = !chosen.empty() || findings.cases == 0;
    print_findings(operation, findings, success, in_detail);
    has_more_to_say |= !in_detail && !findings.untested.empty();
    if (findings.failures.empty()) {
      ++(findings.cases > 0 ? passed : untested);
    } else {
      failed.push_back(operation.name);
    }
  }
  if (!failed.empty()) fail("{} failed", join(failed));
  if (passed == 0) fail("no operation of {} could be tested", plugin.name());
  engine.note(counted(passed, "operation") + " " + success +
              (untested > 0 ? fmt::format(", and {} could not be tested", untested) : ""));
  if (has_more_to_say) engine.note("--op NAME says in full what was not tested of an operation");
  if (!limits.compile_only && !opened.device->target().is_cuda())
    engine.note("a GPU's compiler is stricter; --arch sm_90 tries it, and needs no GPU");
}

}  // namespace kiln::cli
