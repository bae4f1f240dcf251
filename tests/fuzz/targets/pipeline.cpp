// All that `kiln check` does. After a line of two dashes may follow the macro set `own`, and after another, a
// value for the variable `v` and then values for a sweep of `s.sigma`.
#include "fuzz/planning.hpp"
#include "pipeline/printable.hpp"
#include "pipeline/schedule.hpp"

namespace kiln::fuzz {
namespace {

KILN_FUZZ_TARGET(pipeline) {
  if (may_leave_folder(input)) return;
  const std::string shown = printable(input);
  require(printable(shown) == shown, "what messages quote is printable");
  const auto next = [&] { return std::string(take_until(input, "\n--\n")); };
  write_input("zeros.raw", std::string(96, 0));
  PipelineRequest request{write_input("pipeline.yaml", next())};
  std::filesystem::create_directory(folder() / "macros");
  write_input("macros/own.yaml", next());
  if (!input.empty()) request.settings.push_back({"v", next()});
  if (!input.empty()) request.sweeps.push_back({"s.sigma", next()});
  schedule(load_pipeline(request, shipped_plugins()), {.device_bytes = 1 << 20, .host_bytes = 1 << 30});
}

}  // namespace
}  // namespace kiln::fuzz
