#include "cli/devices.hpp"
#include "cli/pipeline_arguments.hpp"
#include "cli/terminal.hpp"
#include "core/files.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"
#include "pipeline/find_pipeline.hpp"
#include "pipeline/output_option.hpp"
#include "pipeline/page/html.hpp"
#include "tune/remote_station.hpp"
#include "tune/reports.hpp"

namespace kiln::cli {
namespace {

void print_sweep(const tune::Sweep& sweep) {
  fmt::print("{}\n", printable(fmt::format("Step {}, job {}", sweep.step, sweep.job)));
  print_table(tune::ranked_table(sweep), "  ");
  for (const std::string& line : tune::summary_of(sweep)) fmt::print("{}\n", printable(line));
  fmt::print("\n");
  static_cast<void>(std::fflush(stdout));
}

void check_output_options(const PipelineArguments& arguments, const TuneArguments& tuning,
                          const Pipeline& pipeline) {
  std::vector<std::filesystem::path> earlier;
  for (const std::string& path : arguments.reports) {
    check_output_option("--report", path, pipeline, earlier);
    earlier.emplace_back(path);
  }
  if (!tuning.macro_set.empty()) check_output_option("--export", tuning.macro_set, pipeline, earlier);
  if (!tuning.macro_set.empty() && !names_a_yaml_file(tuning.macro_set))
    refuse("--export: the name of a macro set's file ends in .yaml, unlike {}", tuning.macro_set);
}

const Operation& exported_operation(const Pipeline& pipeline, const tune::Options& options,
                                    const Target& target) {
  const std::vector<int> steps = tune::steps_to_tune(pipeline, options, target);
  if (steps.empty()) refuse("--export: no step has more than one variant to try");
  if (steps.size() == 1) return *pipeline.steps[steps[0]].operation;
  std::vector<std::string> ids(steps.size());
  for (std::size_t i = 0; i < steps.size(); ++i) ids[i] = pipeline.steps[steps[i]].id;
  refuse("--export writes the macros of one step; choose with --step or --job from: {}", join(ids));
}

tune::Options tune_options(const PipelineArguments& arguments, const TuneArguments& tuning) {
  tune::Options options{tuning.steps,
                        tuning.jobs,
                        {},
                        parse_duration("--timeout", tuning.timeout),
                        run_options(arguments).memory,
                        print_sweep};
  if (!tuning.budget.empty()) options.budget_seconds = parse_duration("--budget", tuning.budget);
  return options;
}

void lead_tuning(Engine& engine, Device& device, tune::Stations& stations, const tune::Options& options,
                 const PipelineArguments& arguments, const TuneArguments& tuning) {
  const PipelineRequest request = request_for(arguments, device.target());
  const Pipeline pipeline = load_pipeline(request, engine.registry());
  check_output_options(arguments, tuning, pipeline);
  const Operation* exported =
      tuning.macro_set.empty() ? nullptr : &exported_operation(pipeline, options, device.target());

  const tune::Results results = tune::tune_pipeline(engine, request, device, stations, options);
  for (const std::string& path : arguments.reports)
    write_file_atomically(path, names_a_page(path) ? tune::to_html(results) : tune::to_t4(results));
  std::vector<std::string> failures;
  for (const tune::Sweep& sweep : results.sweeps) {
    if (!sweep.failure.empty())
      failures.push_back(fmt::format("{}/{}: {}", sweep.step, sweep.job, sweep.failure));
  }
  if (!failures.empty()) fail("{}", join(failures, "\n"));
  if (exported != nullptr) write_file_atomically(tuning.macro_set, tune::to_macro_set(results, *exported));
}

}  // namespace

void tune_steps(Engine& engine, Crew& ranks, const PipelineArguments& arguments,
                const TuneArguments& tuning) {
  tune::Options options;
  together(ranks, [&] { options = tune_options(arguments, tuning); });
  const Devices devices = open_devices(engine, ranks, arguments.device);
  const auto station_on = [&](std::size_t i) {
    return tune::make_local_station(engine, *devices[i],
                                    ranks.size() > 1 ? ranks.name() : member_name(i, *devices[i]));
  };
  tune::pool_stations(engine, ranks, station_on(0), [&](tune::Stations& stations) {
    for (std::size_t i = 1; i < devices.size(); ++i) stations.push_back(station_on(i));
    lead_tuning(engine, *devices[0], stations, options, arguments, tuning);
  });
}

}  // namespace kiln::cli
