#include "engine/probe/lists.hpp"
#include "engine/tune/tuning_lab.hpp"
#include "tune/sample.hpp"

namespace kiln::test {
namespace {

using testing::HasSubstr;

KILN_ON_EVERY_DEVICE(RaggedTuning);

void write_steps(const TuningLab& lab, const std::string& steps) {
  lab.folder.write("pipeline.yaml", "version: 1\nsteps:\n" + steps);
}

std::string reason_for(const tune::Sweep& sweep, const char* mode) {
  const tune::Measurement check = trial_with(sweep, {{"MODE", mode}}).check;
  return check.is_correct() ? "correct" : check.reason;
}

TEST_P(RaggedTuning, StatisticsPassListsThatPartWaysAndCatchTheRest) {
  TuningLab lab(GetParam());
  write_steps(lab, "- {op: probe.walk, items: 9000}");
  const auto sweep = lab.tune().sweeps.at(0);
  EXPECT_EQ(sweep.failure, "");
  EXPECT_EQ(trial_with(sweep, {{"MODE", "good"}}).check.error, 0.0);
  EXPECT_EQ(reason_for(sweep, "parted"), "correct");
  EXPECT_GT(trial_with(sweep, {{"MODE", "parted"}}).check.error, 0.0);
  EXPECT_THAT(reason_for(sweep, "drifting"), HasSubstr("'points' differs in its mean of column 0"));
  EXPECT_THAT(reason_for(sweep, "shuffled"), HasSubstr("stride in column 0"));
  EXPECT_THAT(reason_for(sweep, "skip"), HasSubstr("unwritten, NaN or infinite: 1"));
  EXPECT_THAT(reason_for(sweep, "overrun"), HasSubstr("writes outside 'points'"));
  EXPECT_THAT(reason_for(sweep, "bad_offsets"), HasSubstr("offsets that do not rise from 0"));
}

TEST_P(RaggedTuning, BitwiseComparesEveryRowOfAStepThatTakesLists) {
  TuningLab lab(GetParam());
  write_steps(lab, R"(- {op: probe.host_lists, items: 500, bound: 10000000000}
- {op: probe.exact_walk, sweep: {MODE: [parted]}})");
  const auto sweep = lab.tune().sweeps.at(0);
  EXPECT_EQ(reason_for(sweep, "good"), "correct");
  EXPECT_THAT(reason_for(sweep, "parted"), HasSubstr("not equal to the reference"));
}

TEST_P(RaggedTuning, ASampleHoldsTheFirstListsOfAnEndlessSource) {
  TuningLab lab(GetParam());
  write_steps(lab, "- {op: probe.lists, items: 10000000000}\n- {op: probe.exact_walk}");
  Engine& engine = lab.engine();
  const Pipeline pipeline = load_pipeline(lab.request(), engine.registry());
  auto shape = tune::choose_sample(pipeline, 1, budget_for(&lab.hardware, {.slab_items = 40}));
  const auto sample = tune::capture_sample(engine, pipeline, 1, shape, lab.hardware,
                                           {.slab_items = 10, .force_copies = true});
  probe::Lists expected = probe::lists_of({0, 40}, 6);
  for (const Slab& slab : sample.slabs()) {
    const RaggedView given = tune::with_ragged_inputs(slab).ragged_input("given");
    probe::Lists lists;
    for (std::int64_t i = 0; i < given.lists; ++i)
      lists.emplace_back(given.as<probe::Row>() + given.offsets[i],
                         given.as<probe::Row>() + given.offsets[i + 1]);
    EXPECT_EQ(lists, expected);
    expected.resize(expected.size() / 2 | 1);
  }
}

TEST_P(RaggedTuning, AStepIsAdaptedToTheMemoryAsInARun) {
  TuningLab lab(GetParam());
  write_steps(lab, "- {op: probe.walk, items: 9000, scratch: 2000000, sweep: {MODE: [parted]}}");
  EXPECT_EQ(reason_for(lab.tune({.memory = 1 << 20}).sweeps.at(0), "parted"), "correct");
}

TEST_P(RaggedTuning, NoListsProveNothing) {
  TuningLab lab(GetParam());
  write_steps(lab, "- {op: probe.walk, items: 0, sweep: {MODE: [parted]}}");
  EXPECT_THAT(lab.tune().sweeps.at(0).failure, HasSubstr("tune on other data"));
}

}  // namespace
}  // namespace kiln::test
