#include <cstdlib>
#include <future>

#include "cli/devices.hpp"
#include "cli/dump_options.hpp"
#include "cli/pipeline_arguments.hpp"
#include "cli/terminal.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"
#include "pipeline/adapt.hpp"
#include "pipeline/output_option.hpp"
#include "pipeline/page/run_page.hpp"
#include "pipeline/preload.hpp"

namespace kiln::cli {
namespace {

std::string what_was_written(const std::vector<std::string>& outputs) {
  constexpr std::size_t most_listed = 12;
  if (outputs.empty()) return "done";
  if (outputs.size() <= most_listed) return "wrote " + join(outputs);
  return fmt::format("wrote {} outputs, from {} to {},", outputs.size(), outputs.front(), outputs.back());
}

void check_reports(const PipelineArguments& arguments, const Pipeline& pipeline) {
  for (auto path = arguments.reports.begin(); path != arguments.reports.end(); ++path)
    check_output_option("--report", *path, pipeline, {arguments.reports.begin(), path});
}

void say_what_was_found(Engine& engine, const Report& report) {
  for (const StepReport& step : report.steps) {
    std::vector<std::string> found;
    for (const auto& [name, value] : step.values) {
      const bool is_long = value.is_list() && value.as_list().size() > 8;
      if (value == Value(0)) continue;
      found.push_back(name + " = " +
                      (is_long ? fmt::format("{} values", value.as_list().size()) : value.to_string()));
    }
    if (!found.empty()) engine.note(step.id + ": " + join(found));
  }
}

Report run_in_this_process(Engine& engine, const Pipeline& pipeline, const Devices& devices,
                           const RunOptions& options) {
  std::vector<Device*> members;
  for (const auto& device : devices) members.push_back(device.get());
  return run_pipeline(engine, pipeline, members, options, [](const std::string& message) {
    complain(message);
    std::_Exit(EXIT_FAILURE);
  });
}

}  // namespace

void run(Engine& engine, Crew& ranks, const PipelineArguments& arguments) {
  const Stopwatch stopwatch;
  RunOptions options;
  together(ranks, [&] { options = run_options(arguments); });
  // A GPU takes a quarter of a second to start, which hides the reading of manifests.
  const std::future<void> preloading =
      std::async([&] { preload_plugins(arguments.pipeline, engine.registry()); });
  const Devices devices = open_devices(engine, ranks, arguments.device);
  preloading.wait();
  Pipeline pipeline;
  together(ranks, [&] {
    pipeline = load(engine, arguments, devices[0]->target(), devices[0]->name());
    if (ranks.leads()) check_reports(arguments, pipeline);
  });
  Report report = ranks.size() > 1 ? run_pipeline(engine, pipeline, ranks, *devices[0], options)
                                   : run_in_this_process(engine, pipeline, devices, options);
  if (!ranks.leads()) return;
  report.seconds = stopwatch.seconds();
  for (const std::string& path : arguments.reports) write_report(path, pipeline, report);
  say_what_was_found(engine, report);
  engine.note(fmt::format("{} in {:.2f} s", what_was_written(report.outputs), report.seconds));
}

void check(Engine& engine, const PipelineArguments& arguments) {
  const auto target = arguments.arch.empty() ? std::nullopt : std::optional(parse_arch(arguments.arch));
  Budget budget = budget_for(nullptr, run_options(arguments));
  budget.device_is_host = !target || !target->is_cuda();
  Pipeline pipeline = load(engine, arguments, target);
  static_cast<void>(schedule_and_adapt(pipeline, target, budget));  // Refuses what cannot fit.
  warn_as_planned(engine, pipeline);

  std::vector<std::vector<std::string>> rows;
  for (const PlannedStep& step : pipeline.steps) {
    std::vector<std::string> results(step.output_paths.begin(), step.output_paths.end());
    for (const Port& port : step.operation->outputs) {
      results.push_back(port.name + ": " + step.plan.outputs.at(port.name).to_string());
    }
    rows.push_back({step.id, step.operation->name, join(results, "; ")});
  }
  print_table(rows);
  if (!pipeline.dropped_ids.empty()) engine.note("steps dropped: " + join(pipeline.dropped_ids));
  engine.note(arguments.pipeline + " is ready to run");
}

void compile(Engine& engine, const PipelineArguments& arguments) {
  const Target target = parse_arch(arguments.arch);
  Pipeline pipeline = load(engine, arguments, target);
  check_reports(arguments, pipeline);
  choose_kernels(pipeline, arguments, target);
  const Report report = compile_pipeline(engine, pipeline, target);
  if (!arguments.dump.empty()) dump_kernels(engine, pipeline, target, arguments.dump);
  for (const std::string& path : arguments.reports) write_report(path, pipeline, report);
  engine.note(fmt::format("{}: {} compiled, {} already in the cache, in {:.2f} s", target.to_string(),
                          report.cache_misses, report.cache_hits, report.seconds));
}

}  // namespace kiln::cli
