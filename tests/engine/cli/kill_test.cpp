// Kills real runs at 100 random moments, 25 for each of four pipelines, and resumes them.
#include <chrono>
#include <csignal>
#include <numeric>
#include <random>
#include <set>
#include <thread>

#include "core/files.hpp"
#include "core/stopwatch.hpp"
#include "engine/cli/command.hpp"
#include "kiln/json.hpp"
#include "pipeline/replacement.hpp"
#include "pipeline/work_folder.hpp"
#include "support/pipelines.hpp"

namespace kiln::test::kills {
namespace {

constexpr int kills_per_pipeline = 25;
constexpr std::string_view earlier_result = "the result of an earlier run";
constexpr std::string_view earlier_record = "the record of an earlier run";

class KilledRun : public Cli, public testing::WithParamInterface<std::string> {
 protected:
  KilledRun() { environment["KILN_CACHE_DIR"] = cache_folder(); }

  /// `memory` must cut the work into several slabs.
  void kill_again_and_again(const std::string& steps, const std::string& memory) {
    folder.write("p.yaml", "steps:" + steps);
    arguments_ = {"run",      "p.yaml", "--device", GetParam(),
                  "--memory", memory,   "--report", reports_ / "r.json"};
    ASSERT_THAT(kiln(arguments_), exits(0));  // It may have to compile.
    const Stopwatch plain;
    ASSERT_THAT(kiln(arguments_), exits(0));
    const double seconds = plain.seconds();
    double working = 0;
    for (const Value& pass : member(report(), "passes").as_list())
      working += member(pass, "seconds").as_number();
    // On a GPU, most of a short run goes on starting up.
    moments_ = std::uniform_real_distribution((seconds - working) / 2, seconds - working / 3);
    names_ = folder.names();
    for (const Value& path : member(report(), "outputs").as_list())
      expected_[path.as_string()] = read_file(path.as_string());
    const std::filesystem::path first = member(report(), "outputs").as_list().at(0).as_string();
    progress_file_ = folder / (".kiln-partial-" + first.filename().string()) / "progress";

    arguments_.emplace_back("--resume");
    put_back_earlier_results();
    // If chance has let no run go on from recorded progress, further kills wait for some.
    for (int run = 0; kills_ < kills_per_pipeline || resumed_items_ == 0; ++run) {
      ASSERT_LT(run, 20 * kills_per_pipeline) << kills_ << " kills";
      ASSERT_NO_FATAL_FAILURE(run_and_kill());
      if (kills_ < kills_per_pipeline) continue;
      ASSERT_NO_FATAL_FAILURE(check_finished(kiln(arguments_)));
    }
  }

  /// What the record of the last finished run gives as a step's seed.
  [[nodiscard]] Value recorded_seed(const std::string& output, int step) const {
    const Value record = from_json(finished_records_.at(output));
    return member(member(member(record, "steps").as_list().at(step), "params"), "random_seed");
  }

 private:
  [[nodiscard]] const Value& report() { return report_ = from_json(read_file(reports_ / "r.json")); }

  void put_back_earlier_results() const {
    for (const auto& [path, bytes] : expected_) {
      write_file_atomically(path, earlier_result);
      write_file_atomically(record_path(path), earlier_record);
    }
  }

  /// A kill between the renames leaves it in the hidden folder, from which the next run takes it.
  [[nodiscard]] static std::string record_of(const std::filesystem::path& output) {
    mend_replacement(work_folder_of(output) / "output", output);
    return read_file(record_path(output));
  }

  /// Until the record has been written a few times; the first hold nothing that counts as progress.
  void wait_for_progress() {
    const std::size_t records = 2 + random_() % 6;
    std::set<std::filesystem::file_time_type> times;
    for (const Stopwatch waited; times.size() < records && waited.seconds() < 2 * moments_.max();) {
      std::error_code absent;
      const auto time = std::filesystem::last_write_time(progress_file_, absent);
      if (!absent) times.insert(time);
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
  }

  void run_and_kill() {
    const std::chrono::duration<double> moment(moments_(random_));
    SCOPED_TRACE(fmt::format("kill {} after {:.3f} s", kills_ + 1, moment.count()));
    // Arrays wait for a later pass in a file, or in memory that the kill takes with it.
    environment["KILN_RESLICE_MEMORY"] = random_() % 3 == 0 ? "1G" : "0";
    Command command = start(arguments_);
    kills_ < kills_per_pipeline ? std::this_thread::sleep_for(moment) : wait_for_progress();
    command.send(SIGKILL);
    const Outcome outcome = command.finish();
    if (outcome.status != -1) {
      // The machine may have been busier when the plain run was timed, so that every moment comes too late.
      if (moment.count() < std::midpoint(moments_.a(), moments_.b()))
        moments_ = std::uniform_real_distribution(0.8 * moments_.a(), 0.8 * moments_.b());
      return check_finished(outcome);
    }
    ++kills_;
    for (const auto& [path, bytes] : expected_) {
      const std::string found = read_file(path);
      ASSERT_TRUE(found == earlier_result || found == bytes) << path << " has " << found.size() << " bytes";
      const std::string record = record_of(path);
      ASSERT_EQ(record == earlier_record, found == earlier_result) << path << " has the record " << record;
      if (found == bytes) {
        ASSERT_NO_THROW(from_json(record));
      }
    }
    for (const std::string& name : folder.names())
      ASSERT_TRUE(name.starts_with('.') || std::ranges::count(names_, name) == 1) << name;
  }

  void check_finished(const Outcome& outcome) {
    ASSERT_THAT(outcome, exits(0));
    EXPECT_THAT(outcome.err, testing::Not(testing::HasSubstr("afresh")));
    for (const auto& [path, bytes] : expected_) {
      ASSERT_TRUE(read_file(path) == bytes) << path;
      finished_records_[std::filesystem::path(path).filename()] = read_file(record_path(path));
    }
    ASSERT_EQ(folder.names(), names_);
    resumed_items_ += member(report(), "resumed_items").as_int();
    put_back_earlier_results();
  }

  TempFolder reports_;
  Value report_;
  Words arguments_;
  std::filesystem::path progress_file_;
  std::map<std::string, std::string> expected_;  // The outputs of a plain run,
  Words names_;                                  // and all that it leaves in the folder.
  std::map<std::string, std::string> finished_records_;
  std::uniform_real_distribution<double> moments_;
  std::mt19937 random_{7};
  int kills_ = 0;
  std::int64_t resumed_items_ = 0;
};
INSTANTIATE_TEST_SUITE_P(On, KilledRun, testing::ValuesIn(devices()),
                         [](const auto& one) { return one.param; });

TEST_P(KilledRun, ResumesTomographyAcrossAReslice) {
  kill_again_and_again(R"(
- {id: scan, op: tomo.phantom, columns: 128, rows: 96, projections: 150}
- {id: center, op: tomo.center, inputs: {flats: scan.flats, darks: scan.darks}, center: 63.5}
- {op: tomo.flat_field, inputs: {projections: scan.projections, flats: scan.flats, darks: scan.darks}, log: false}
- {op: tomo.paganin, delta_beta: 100, energy: 20, distance: 0.05, pixel_size: 5e-6, log: true}
- {op: tomo.fbp, inputs: {center: center.center}}
- {op: io.write, path: volume.npy})",
                       "8M");
  EXPECT_EQ(recorded_seed("volume.npy", 0), Value(0));
}

TEST_P(KilledRun, ResumesTrackingIntoEveryFormat) {
  kill_again_and_again(R"(
- {id: scan, op: tract.phantom, shape: [15, 17, 13], directions: 64}
- {id: track, op: tract.bootstrap, inputs: {seeds: scan.mask, stop_map: scan.mask}, seed_count: 1500,
   stop_threshold: 0.5}
- {id: trk, op: tract.write_tractogram, inputs: {streamlines: track}, path: out.trk}
- {id: tck, op: tract.write_tractogram, inputs: {streamlines: track}, path: out.tck}
- {id: trx, op: tract.write_tractogram, inputs: {streamlines: track}, path: out.trx}
- {op: tract.preview, inputs: {streamlines: track}, path: out.png, size: 32})",
                       "8M");
  EXPECT_EQ(recorded_seed("out.trx", 1), Value(1));
}

TEST_P(KilledRun, ResumesTravelTimesFromManySources) {
  std::string sources = "i,j\n";
  for (int i = 0; i < 64; ++i) sources += fmt::format("{},{}\n", 7 * i % 110, 11 * i % 120);
  folder.write("sources.csv", sources);
  kill_again_and_again(R"(
- {op: eikonal.model, shape: [110, 120]}
- {id: solve, op: eikonal.travel_time, source_table: sources.csv, columns: [i, j], batch: true}
- {op: io.write, path: times.npy}
- {op: eikonal.arrivals, inputs: {times: solve}, receiver_table: sources.csv, columns: [i, j]}
- {op: eikonal.write_arrivals, path: arrivals.csv})",
                       "3M");
}

TEST_P(KilledRun, ResumesASimulation) {
  kill_again_and_again(R"(
- {op: genetics.simulate, individuals: 50, length_bp: 1e6, generations: 300, mutation_rate: 1e-7,
   recombination_rate: 1e-7, replicates: 64, record_every: 100, random_seed: 12}
- {op: genetics.write_records, path: summary.tsv}
- {id: series, op: genetics.write_records, inputs: {records: simulate.series}, path: series.tsv})",
                       "1M");
  EXPECT_EQ(recorded_seed("series.tsv", 0), Value(12));
}

}  // namespace
}  // namespace kiln::test::kills
