#include <random>

#include "engine/probe/lists.hpp"
#include "engine/probe/test_plugins.hpp"
#include "kiln/text.hpp"
#include "support/pipelines.hpp"

namespace kiln::test {
namespace {
namespace ragged {

using probe::digest_of;
using probe::Lists;
using probe::lists_of;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

RunSettings copying(const std::string& device, std::int64_t slab_items = 0, std::size_t memory = 0) {
  return {device, {}, memory, slab_items, {test_plugins()}, true};
}

std::pair<Lists, Lists> sieved(const Lists& lists, std::uint32_t bias = 0, std::int64_t wanted = -1) {
  std::pair<Lists, Lists> parts;
  for (const probe::List& list : lists) {
    if (std::ssize(parts.first) == wanted) break;
    (probe::passes_sieve(list, bias) ? parts.first : parts.second).push_back(list);
  }
  return parts;
}

/// Sources, sieves and digests, each on the host or the device, wired at random.
class RandomGraph {
 public:
  /// Lists never outgrow the plan where `keeps_to_plan` is set.
  RandomGraph(unsigned seed, bool keeps_to_plan) : random_(seed), keeps_to_plan_(keeps_to_plan) {
    bound_ = below(2) == 0 ? 10'000'000'000 : 60;
    add_source();
    for (int left = 2 + below(7); left > 0; --left) {
      const int kind = below(8);
      kind == 0 ? add_source() : kind < 5 ? add_sieve() : add_digest();
    }
    add_digest();
    // Only a run with an output records its progress.
    steps_ += "- {op: io.write, path: out.npy}\n";
  }

  void check(const RunSettings& settings) const {
    SCOPED_TRACE(fmt::format("{}slabs of {}, {} bytes, copies {}", steps_, settings.slab_items,
                             settings.memory, settings.force_copies));
    const TempFolder folder;
    const Report report = run_steps(folder, steps_, settings);
    for (const auto& [id, sum] : digests_) EXPECT_EQ(reported(report, id, "sum").as_int(), sum) << id;
    EXPECT_LE(report.peak_device_bytes, settings.memory > 0 ? settings.memory : SIZE_MAX);
  }

 private:
  int below(std::size_t limit) { return static_cast<int>(random_() % limit); }

  std::string add(const std::string& operation, const std::string& keys) {
    std::string id = fmt::format("s{}", count_++);
    steps_ +=
        fmt::format("- {{id: {}, op: probe.{}{}, {}}}\n", id, below(2) == 0 ? "host_" : "", operation, keys);
    return id;
  }

  void add_source() {
    const int items = below(61);
    const int longest = below(12);
    const int planned = keeps_to_plan_ ? 2 * longest + 2 : below(30);
    const std::string id =
        add("lists", fmt::format("items: {}, bound: {}, longest: {}, planned: {}, granule: {}, "
                                 "knows_its_end: {}, inputs: {{volume: []}}",
                                 items, bound_, longest, planned, 1 + below(9), below(2) == 0));
    arrays_.emplace_back(id, lists_of({0, items}, longest));
  }

  void add_sieve() {
    const auto [source, lists] = arrays_[below(arrays_.size())];
    const int wanted = below(3) == 0 ? below(20) : -1;
    // A bias is complete only after its pass, so the lists may have to wait for the next.
    const bool has_bias = !digests_.empty() && below(2) == 0;
    const auto [bias_id, bias] = has_bias ? digests_[below(digests_.size())] : std::pair{"null", 0U};
    const std::string id =
        add("sieve", fmt::format("wanted: {}, inputs: {{given: {}, bias: {}}}", wanted, source, bias_id));
    auto [kept, rest] = sieved(lists, bias, wanted);
    arrays_.emplace_back(id + ".kept", std::move(kept));
    arrays_.emplace_back(id + ".rest", std::move(rest));
  }

  void add_digest() {
    const auto& [source, lists] = arrays_[below(arrays_.size())];
    const auto [other, more] = below(3) == 0 ? arrays_[below(arrays_.size())] : std::pair{"null", Lists{}};
    digests_.emplace_back(add("digest", fmt::format("inputs: {{lists: {}, more: {}}}", source, other)),
                          digest_of(lists) + digest_of(more));
  }

  std::mt19937 random_;
  bool keeps_to_plan_;
  std::int64_t bound_ = 0;
  int count_ = 0;
  std::string steps_;
  std::vector<std::pair<std::string, Lists>> arrays_;
  std::vector<std::pair<std::string, std::uint32_t>> digests_;
};

KILN_ON_EVERY_DEVICE(Ragged);

TEST_P(Ragged, EveryListArrivesOnceAndInOrderAtAnySlabSize) {
  for (unsigned seed = 0; seed < 80 && !HasFailure(); ++seed) {
    const RandomGraph graph(seed, false);
    for (const int slab_items : {0, 1, 7, 25}) {
      RunSettings settings = copying(GetParam(), slab_items);
      settings.force_copies = (seed + slab_items) % 3 != 0;
      graph.check(settings);
    }
  }
}

TEST_P(Ragged, EveryListArrivesOnceAndInOrderWhenSharedAndResumed) {
  for (unsigned seed = 200; seed < 290 && !HasFailure(); ++seed) {
    RunSettings settings = copying(GetParam(), std::array{0, 3, 7, 25}[seed % 4]);
    settings.force_copies = seed % 5 < 2;
    settings.members = 1 + static_cast<int>(seed % 3);
    settings.keeps_stopping = settings.members == 1 || seed % 7 < 3;
    SCOPED_TRACE(fmt::format("{} members, stopping {}", settings.members, settings.keeps_stopping));
    RandomGraph(seed, false).check(settings);
  }
}

TEST_P(Ragged, ListsThatKeepToThePlanKeepWithinTheCap) {
  for (unsigned seed = 100; seed < 160 && !HasFailure(); ++seed) {
    RunSettings settings = copying(GetParam(), 0, 8000 + 300 * (seed % 20));
    settings.force_copies = seed % 3 != 0;
    RandomGraph(seed, true).check(settings);
  }
}

TEST_P(Ragged, TheHostGetsALargeSlabInPiecesSizedByTheirRealRows) {
  // A slab is planned as 16 GB, in some 250 pieces, and holds 24 MB.
  const std::string steps = R"(
- {op: probe.lists, items: 20011, granule: 20011, longest: 300, planned: 100000}
- {op: probe.host_digest})";
  const Lists lists = lists_of({0, 20011}, 300);
  const bool has_room = device(GetParam()).free_bytes() > std::size_t{20} << 30;
  const Report report = run_steps(folder, steps, copying(GetParam()));
  EXPECT_EQ(reported(report, "host_digest", "sum").as_int(), digest_of(lists));
  EXPECT_LE(reported(report, "host_digest", "most_rows").as_int() * 8, 17 << 20);
  EXPECT_LE(reported(report, "host_digest", "filled_slabs").as_int(), has_room ? 2 : 200);
  EXPECT_LE(report.peak_device_bytes, 32 << 20);
}

TEST(RaggedOnTheCpu, SlabsStaySmallWhateverTheGranule) {
  const TempFolder folder;
  const Report report = run_steps(folder, R"(
- {op: probe.lists, items: 20000, bound: 10000000000, granule: 500000, planned: 1500}
- {op: probe.host_digest})",
                                  {.plugin_path = {test_plugins()}});
  EXPECT_THAT(report.passes.at(0).slab_items, AllOf(testing::Gt(1000), testing::Lt(10'000)));
  EXPECT_EQ(report.passes[0].items, 20'000);
}

TEST_P(Ragged, StepsInBetweenDoNotBreakThePass) {
  const Report report = run_steps(folder, R"(
- {op: probe.lists, items: 50}
- {op: probe.digest}
- {op: io.write, path: out.npy}
- {op: probe.count, shape: [3, 1, 1]}
- {op: probe.total}
- {op: probe.host_sieve, inputs: {given: lists, bias: total}}
- {op: probe.host_digest})",
                                  copying(GetParam(), 8));
  std::vector<std::string> passes;
  passes.reserve(report.passes.size());
  for (const PassReport& pass : report.passes) passes.push_back(join(pass.steps, " "));
  EXPECT_THAT(passes, ElementsAre("count total", "lists digest host_sieve host_digest", "write"));
  EXPECT_THAT(load_npy(folder / "out.npy").values(), ElementsAre(digest_of(lists_of({0, 50}, 6))));
  EXPECT_EQ(reported(report, "host_digest", "sum").as_int(),
            digest_of(sieved(lists_of({0, 50}, 6), 3).first));
}

TEST_P(Ragged, AStepThatHasEnoughStopsThoseBeforeIt) {
  const Report report = run_steps(folder, R"(
- {op: probe.count, shape: [10000000000, 1, 1]}
- {op: probe.lists, items: 10000000000}
- {op: probe.host_sieve, wanted: 30}
- {op: probe.digest})",
                                  copying(GetParam(), 10));
  EXPECT_EQ(reported(report, "digest", "sum").as_int(),
            digest_of(sieved(lists_of({0, 100}, 6), 0, 30).first));
  EXPECT_LE(reported(report, "lists", "items").as_int(), 100);
  EXPECT_THAT(report.passes.at(0).items, AllOf(testing::Ge(15), testing::Le(100)));
}

TEST_P(Ragged, AStepThatHasEnoughTakesNothingFromOthers) {
  const Report report = run_steps(folder, R"(
- {op: probe.count, shape: [90, 1, 1]}
- {op: probe.gate}
- {op: io.write, path: out.npy}
- {op: probe.lists, items: 90, inputs: {volume: gate}}
- {op: probe.host_sieve, wanted: 3}
- {op: probe.digest, inputs: {lists: lists}})",
                                  copying(GetParam(), 4));
  EXPECT_EQ(report.passes.size(), 1);
  EXPECT_EQ(reported(report, "digest", "sum").as_int(), digest_of(lists_of({0, 90}, 6)));
  EXPECT_EQ(load_npy(folder / "out.npy").values().at(89), 89);
}

TEST_P(Ragged, NoItemsStillFinishEveryTask) {
  for (const std::string source : {"items: 0", "items: 0, bound: 1000, knows_its_end: true"}) {
    const Report report = run_steps(
        folder, "- {op: probe.lists, " + source + "}\n- {op: probe.host_sieve}\n- {op: probe.digest}",
        copying(GetParam()));
    EXPECT_EQ(reported(report, "digest", "filled_slabs").as_int(), 0);
    EXPECT_EQ(report.passes.at(0).items, 0);
  }
}

TEST_P(Ragged, ADenseArrayIsNeverCutShort) {
  const std::string steps = R"(
- {op: probe.count, shape: [9, 1, 1]}
- {op: probe.gate, end_at: 4, sharing: none}
- {op: io.write, path: out.npy})";
  EXPECT_EQ(error_of([&] { run_steps(folder, steps, copying(GetParam(), 2)); }, Status::failure),
            "step 'gate': it ends at item 4 of 9, which would leave its dense output incomplete");
  EXPECT_THAT(folder.names(), ElementsAre("pipeline.yaml"));
}

TEST_P(Ragged, APluginsMistakesAreNamed) {
  for (const std::string source : {"lists", "host_lists"}) {
    const auto error_with = [&](const std::string& flaw, Status status) {
      const std::string steps = fmt::format(
          "- {{id: a, op: probe.{}, items: 9, flaw: {}}}\n- {{op: probe.host_digest}}", source, flaw);
      return error_of([&] { run_steps(folder, steps, copying(GetParam())); }, status);
    };
    EXPECT_THAT(error_with("offsets", Status::failure),
                HasSubstr("step 'a': the offsets of its output 'lists'"));
    EXPECT_THAT(error_with("twice", Status::failure), HasSubstr("once a slab"));
    EXPECT_THAT(error_with("halo", Status::bad_input), HasSubstr("with no halo, reach or sample"));
  }
}

TEST(RaggedPorts, DoNotConnectToDenseOnes) {
  const TempFolder folder;
  const auto error_in = [&](const std::string& steps) {
    return error_of([&] { run_steps(folder, steps, copying("cpu")); });
  };
  EXPECT_THAT(error_in("- {op: probe.lists, items: 5}\n- {op: io.write, path: out.npy}"),
              HasSubstr("must be a dense array, but step 'lists' gives ragged uint32 (5, 12, 2)"));
  EXPECT_THAT(error_in("- {op: probe.count, shape: [5, 12, 2]}\n- {op: probe.digest}"),
              HasSubstr("the input 'lists' must be a ragged array"));
}

}  // namespace ragged
}  // namespace
}  // namespace kiln::test
