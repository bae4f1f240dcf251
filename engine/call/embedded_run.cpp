#include "call/embedded_run.hpp"

#include <atomic>
#include <chrono>
#include <future>

#include "call/spelling.hpp"
#include "core/stopwatch.hpp"
#include "device/choice.hpp"
#include "kiln/error.hpp"
#include "pipeline/find_pipeline.hpp"
#include "pipeline/output_option.hpp"
#include "pipeline/page/html.hpp"
#include "pipeline/page/run_page.hpp"
#include "tune/winners.hpp"

namespace kiln {
namespace {

struct StopSwitch : Listener {
  std::atomic<bool> is_on = false;
  [[nodiscard]] bool is_interrupted() const override { return is_on; }
};

std::vector<std::unique_ptr<Device>> open_alike(const std::string& request) {
  std::vector<std::unique_ptr<Device>> devices;
  for (const std::string& entry : split_device_list(request)) {
    devices.push_back(open_device(entry).device);
    if (devices.back()->target() != devices[0]->target())
      refuse("devices that share work need one architecture, but those of '{}' differ", request);
  }
  return devices;
}

Report load_and_run(Engine& engine, const EmbeddedRun& run) {
  const Stopwatch stopwatch;
  const auto devices = open_alike(run.device);
  PipelineRequest request{find_pipeline(run.pipeline), {}, devices[0]->target()};
  request.find_tuned = tune::stored_winners(engine, devices[0]->name());
  request.front_end = FrontEnd::python;
  for (const auto& [name, value] : run.variables) request.settings.push_back({name, to_yaml(value)});
  for (const auto& [name, values] : run.sweeps) request.sweeps.push_back({name, to_yaml(values)});
  const Pipeline pipeline = load_pipeline(request, engine.registry());
  if (!run.report.empty()) check_output_option(option_in(request.front_end, "report"), run.report, pipeline);

  std::vector<Device*> members(devices.size());
  for (std::size_t i = 0; i < members.size(); ++i) members[i] = devices[i].get();
  RunOptions options = run.options;
  options.takes_previews = names_a_page(run.report);
  Report report = run_pipeline(engine, pipeline, members, options);
  report.seconds = stopwatch.seconds();
  if (!run.report.empty()) write_report(run.report, pipeline, report);
  return report;
}

}  // namespace

Report run_supervised(const std::vector<std::filesystem::path>& plugin_path,
                      const std::filesystem::path& cache_folder, const IsInterrupted& is_interrupted,
                      const std::function<Report(Engine&)>& work) {
  StopSwitch stop;
  std::future<Report> report = std::async(std::launch::async, [&] {
    Engine engine(stop, plugin_path, cache_folder);
    return work(engine);
  });
  while (report.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready) {
    if (!stop.is_on) stop.is_on = is_interrupted();
  }
  return report.get();
}

Report run_embedded(const EmbeddedRun& run, const IsInterrupted& is_interrupted) {
  return run_supervised(default_plugin_path(), default_cache_folder(), is_interrupted,
                        [&](Engine& engine) { return load_and_run(engine, run); });
}

}  // namespace kiln
