// A plugin's manifest, and a pipeline of its operations if they need no host code. After a line of two dashes
// may follow the plugin's test cases.
#include "author/test_case.hpp"
#include "fuzz/planning.hpp"

namespace kiln::fuzz {
namespace {

KILN_FUZZ_TARGET(manifest) {
  if (may_leave_folder(input)) return;
  std::filesystem::create_directories(folder() / "own/tests");
  write_input("own/k.cu", "");
  write_input("own/plugin.yaml", take_until(input, "\n--\n"));
  write_input("own/tests/cases.yaml", input);
  Registry registry({folder() / "own"});
  Plugin& plugin = registry.plugins().at(0);
  const Manifest& manifest = plugin.manifest();
  if (!manifest.library.empty()) return;
  if (!input.empty()) author::read_test_cases(plugin, registry);

  std::string steps = "version: 1\nsteps:\n";
  for (const Operation& operation : manifest.operations) steps += "- op: " + operation.name + "\n";
  load_pipeline({write_input("own/pipeline.yaml", steps)}, registry);
}

}  // namespace
}  // namespace kiln::fuzz
