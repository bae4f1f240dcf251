#include <cstdlib>

#include "cli/devices.hpp"
#include "cli/dump_options.hpp"
#include "cli/pipeline_arguments.hpp"
#include "cli/terminal.hpp"
#include "core/files.hpp"
#include "crew/finish.hpp"
#include "crew/thread_crew.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"
#include "pipeline/adapt.hpp"
#include "pipeline/output_option.hpp"
#include "pipeline/page/html.hpp"
#include "pipeline/page/run_page.hpp"

namespace kiln::cli {
namespace {

std::string what_was_written(const std::vector<std::string>& outputs) {
  constexpr std::size_t most_listed = 12;
  if (outputs.empty()) return "done";
  if (outputs.size() <= most_listed) return "wrote " + join(outputs);
  return fmt::format("wrote {} outputs, from {} to {},", outputs.size(), outputs.front(), outputs.back());
}

void check_report(const PipelineArguments& arguments, const Pipeline& pipeline) {
  if (!arguments.report.empty()) check_output_option("--report", arguments.report, pipeline);
}

void write_report(const PipelineArguments& arguments, const Pipeline& pipeline, const Report& report) {
  if (arguments.report.empty()) return;
  write_file_atomically(arguments.report,
                        names_a_page(arguments.report) ? to_html(pipeline, report) : to_json(report));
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

Report run_on_threads(Engine& engine, const Pipeline& pipeline, const Devices& devices,
                      const RunOptions& options) {
  std::vector<std::string> names(devices.size());
  for (std::size_t i = 0; i < names.size(); ++i) names[i] = member_name(devices, i);
  const auto give_up = [](const std::string& message) {
    complain(message);
    std::_Exit(EXIT_FAILURE);
  };
  Report report;
  as_crew_of_threads(names, [&](Crew& crew) {
    RunOptions shared = options;
    shared.crew = &crew;
    const auto take_part = [&] {
      Report own = run_pipeline(engine, pipeline, *devices[crew.member()], shared);
      if (crew.leads()) report = std::move(own);
    };
    finish_together(crew, take_part, give_up);
  });
  return report;
}

}  // namespace

void run(Engine& engine, Crew& ranks, const PipelineArguments& arguments) {
  const Stopwatch stopwatch;
  RunOptions options;
  together(ranks, [&] { options = run_options(arguments); });
  if (ranks.size() > 1) options.crew = &ranks;
  const Devices devices = open_devices(engine, ranks, arguments.device);
  Pipeline pipeline;
  together(ranks, [&] {
    pipeline = load(engine, arguments, devices[0]->target(), devices[0]->name());
    if (ranks.leads()) check_report(arguments, pipeline);
  });
  Report report = devices.size() == 1 ? run_pipeline(engine, pipeline, *devices[0], options)
                                      : run_on_threads(engine, pipeline, devices, options);
  if (!ranks.leads()) return;
  report.seconds = stopwatch.seconds();
  write_report(arguments, pipeline, report);
  say_what_was_found(engine, report);
  engine.note(fmt::format("{} in {:.2f} s", what_was_written(report.outputs), report.seconds));
}

void check(Engine& engine, const PipelineArguments& arguments) {
  const auto target = arguments.arch.empty() ? std::nullopt : std::optional(parse_arch(arguments.arch));
  Budget budget = budget_for(nullptr, run_options(arguments));
  budget.device_is_host = !target || !target->is_cuda();
  Pipeline pipeline = load(engine, arguments, target);
  static_cast<void>(schedule_and_adapt(pipeline, target, budget));  // Refuses what cannot fit.

  std::vector<std::vector<std::string>> rows;
  for (const PlannedStep& step : pipeline.steps) {
    for (const std::string& warning : step.warnings)
      engine.warn(fmt::format("step '{}': {}", step.id, warning));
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
  check_report(arguments, pipeline);
  choose_kernels(pipeline, arguments, target);
  const Report report = compile_pipeline(engine, pipeline, target);
  if (!arguments.dump.empty()) dump_kernels(engine, pipeline, target, arguments.dump);
  write_report(arguments, pipeline, report);
  engine.note(fmt::format("{}: {} compiled, {} already in the cache, in {:.2f} s", target.to_string(),
                          report.cache_misses, report.cache_hits, report.seconds));
}

}  // namespace kiln::cli
