// Sweeps that several devices or ranks share.
#include <set>
#include <thread>

#include "core/files.hpp"
#include "crew/thread_crew.hpp"
#include "engine/cli/launching.hpp"
#include "engine/tune/tuning_lab.hpp"
#include "kiln/json.hpp"
#include "tune/remote_station.hpp"

namespace kiln::test::sweep_sharing {
namespace {

constexpr const char* mixed_step =
    "{op: trap.twice, accuracy: exact, sweep: {MODE: [skip, no_compile, traps, fault, odd_bug, overrun, "
    "slow]}}";

class SharedSweep : public testing::TestWithParam<std::string> {
 protected:
  void expect_shared(Words words, const std::string& device_request, int members) {
    lab.use_step(mixed_step);
    words.insert(words.end(), {install_prefix() / "bin/kiln", "tune", "pipeline.yaml", "--device",
                               device_request, "--report", "r.json"});
    const Environment variables = {{"KILN_PLUGIN_PATH", lab.folder / "trap"},
                                   {"KILN_CACHE_DIR", lab.cache.path()}};
    const Outcome outcome = Command::of_program(words, lab.folder.path(), variables).finish();
    ASSERT_THAT(outcome, exits(0));
    EXPECT_EQ(outcome.out.find("Step twice"), outcome.out.rfind("Step twice"));

    const Value report = from_json(read_file(lab.folder / "r.json"));
    std::vector<std::string> verdicts;
    std::set<std::int64_t> measurers;
    for (const Value& result : member(report, "results").as_list()) {
      verdicts.push_back(member(member(result, "configuration"), "MODE").as_string() + " " +
                         member(result, "invalidity").as_string());
      measurers.insert(member(result, "member").as_int());
    }
    EXPECT_THAT(verdicts, testing::UnorderedElementsAre(
                              "good correct", "slow correct", "skip correctness", "odd_bug correctness",
                              "overrun correctness", "traps runtime", "fault runtime", "no_compile compile"));
    EXPECT_EQ(measurers.size(), members);
    EXPECT_EQ(lab.plan().variants.at(0).origin, Origin::tuned);
  }

  TuningLab lab{GetParam()};
};

TEST_P(SharedSweep, ByAListOfDevices) { expect_shared({}, lab.hardware.id() + "," + lab.hardware.id(), 2); }

TEST_P(SharedSweep, ByRanks) {
  KILN_SKIP_WITHOUT_MPI();
  expect_shared(mpirun(3), GetParam(), 3);
}

INSTANTIATE_TEST_SUITE_P(On, SharedSweep, testing::ValuesIn(devices()),
                         [](const auto& each) { return each.param; });

struct Occupancy {
  std::atomic<int> now = 0;
  std::atomic<bool> was_crowded = false;
};

/// Finds every variant correct, and notes whether another station measures at the same moment.
class WatchedStation : public tune::Station {
 public:
  WatchedStation(Identity identity, Occupancy& occupancy)
      : identity_(std::move(identity)), occupancy_(occupancy) {}

  [[nodiscard]] const Identity& identity() const override { return identity_; }
  std::vector<tune::Compiled> compile(const std::vector<CompileRequest>& requests) override {
    std::vector<tune::Compiled> results;
    std::ranges::for_each(requests, on_compile);
    results.reserve(requests.size());
    for (const CompileRequest& request : requests)
      results.push_back({std::make_shared<Binary>(Binary{"", "", Value(request.macros).to_string()})});
    return results;
  }
  void take_step(tune::WorkerSetup, const tune::Descriptor&, double) override {}
  void drop_step() override {}
  tune::Measurement set_reference(const tune::Runnable& variant) override { return time(variant); }
  tune::Measurement check(const tune::Runnable& variant) override { return time(variant); }
  tune::Measurement time(const tune::Runnable&) override {
    if (++occupancy_.now > 1) occupancy_.was_crowded = true;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    --occupancy_.now;
    return {.seconds = 1e-3};
  }
  void rest() override {}

  std::function<void(const CompileRequest&)> on_compile = [](const CompileRequest&) {};

 private:
  Identity identity_;
  Occupancy& occupancy_;
};

bool measure_at_once(const tune::Station::Identity& second) {
  TuningLab lab;
  lab.use_step("{op: trap.twice}");
  Occupancy occupancy;
  tune::Stations stations;
  for (const auto& identity : {{"first", "H100", "a"}, second})
    stations.push_back(std::make_unique<WatchedStation>(identity, occupancy));
  const tune::Sweep sweep =
      tune::tune_pipeline(lab.engine(), lab.request(), lab.hardware, stations, {}).sweeps.at(0);
  EXPECT_EQ(sweep.tried_variants, sweep.legal_variants);
  return occupancy.was_crowded;
}

TEST(Stations, TakeTurnsOnlyOnOnePieceOfHardware) {
  EXPECT_FALSE(measure_at_once({"second", "H100", "a"}));
  EXPECT_TRUE(measure_at_once({"second", "H100", "b"}));
}

TEST(Stations, OfOtherMembersGetTheWholeOfACompileRequest) {
  const CompileRequest sent{"a.b",
                            "/caf\xe9/b.cu",
                            "/caf\xe9",
                            "b",
                            {{"N", 2.0}, {"MODEL", "/caf\xe9/m.cuh"}, {"ON", true}},
                            "a set",
                            {Target::Backend::cuda, 90, true},
                            "int generated;"};
  TuningLab lab;
  Engine& engine = lab.engine();
  Occupancy occupancy;
  as_crew_of_threads({"lead", "other"}, [&](Crew& crew) {
    auto own = std::make_unique<WatchedStation>(tune::Station::Identity{}, occupancy);
    if (!crew.leads()) {
      own->on_compile = [&](const CompileRequest& got) {
        EXPECT_THAT(got, testing::FieldsAre(sent.name, sent.source, sent.root, sent.entry, sent.macros,
                                            sent.macro_set, sent.target, sent.generated));
        EXPECT_FALSE(got.macros[0].second.is_int());
      };
    }
    tune::pool_stations(engine, crew, std::move(own), [&](tune::Stations& stations) {
      EXPECT_EQ(stations.at(1)->compile({sent}).size(), 1);
    });
  });
}

TEST(Stations, OfDifferentProductsAreRefused) {
  EXPECT_THAT(error_of([] {
                measure_at_once({"second", "H200", "b"});
              }),
              testing::HasSubstr("second has H200"));
}

}  // namespace
}  // namespace kiln::test::sweep_sharing
