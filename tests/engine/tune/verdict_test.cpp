#include "engine/tune/tuning_lab.hpp"
#include "jit/macros.hpp"
#include "tune/reports.hpp"

namespace kiln::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

KILN_ON_EVERY_DEVICE(Verdicts);

void expect_verdict(const tune::Sweep& sweep, const Value::Map& macros, const std::string& verdict,
                    const std::string& reason = "") {
  const tune::Trial trial = trial_with(sweep, macros);
  EXPECT_EQ(name_of(trial.check.verdict), verdict) << describe_macros(macros) << ": " << trial.check.reason;
  EXPECT_THAT(trial.check.reason, HasSubstr(reason)) << describe_macros(macros);
  if (verdict != "correct") {
    EXPECT_FALSE(trial.is_winner || trial.is_tied) << describe_macros(macros);
  }
}

TEST_P(Verdicts, TheSweepOutlivesVariantsThatFaultHangOrDoNotCompile) {
  TuningLab lab(GetParam());
  // A GPU that other tests share takes seconds to report a fault.
  const double deadline = lab.hardware.target().is_cuda() ? 10 : 2;
  const auto sweep = lab.sweep("{op: trap.twice, sweep: {MODE: [no_compile, fault, traps, hang, rough]}}",
                               {.timeout_seconds = deadline});
  expect_verdict(sweep, {{"MODE", "no_compile"}}, "compile", "twice.cu");
  expect_verdict(sweep, {{"MODE", "fault"}}, "runtime");
  expect_verdict(sweep, {{"MODE", "traps"}}, "runtime");
  expect_verdict(sweep, {{"MODE", "hang"}}, "timeout", fmt::format("{} s", deadline));
  expect_verdict(sweep, {{"MODE", "rough"}}, "correct");
  expect_verdict(sweep, {{"MODE", "good"}}, "correct");
  EXPECT_EQ(sweep.failure, "");
  EXPECT_THAT(lab.folder.names(), ElementsAre("in.npy", "pipeline.yaml", "trap"));
}

TEST_P(Verdicts, NoWrongAnswerSlipsThrough) {
  const auto sweep = TuningLab(GetParam())
                         .sweep(
                             "{op: trap.twice, sweep: {MODE: [skip, in_place, not_a_number, overrun, "
                             "underrun, odd_bug, coarse, rough]}}");
  expect_verdict(sweep, {{"MODE", "skip"}}, "correctness", "'result' has 1 element that is unwritten");
  expect_verdict(sweep, {{"MODE", "in_place"}}, "correctness", "changes its input 'numbers'");
  expect_verdict(sweep, {{"MODE", "not_a_number"}}, "correctness", "NaN");
  expect_verdict(sweep, {{"MODE", "overrun"}}, "correctness", "writes outside 'result'");
  expect_verdict(sweep, {{"MODE", "underrun"}}, "correctness", "writes outside 'result'");
  expect_verdict(sweep, {{"MODE", "odd_bug"}}, "correctness", "on a slab of 51 items");
  // The same answer, which only the kernel that admits to the standard class may give.
  expect_verdict(sweep, {{"MODE", "coarse"}}, "correctness", "above 0.0001");
  expect_verdict(sweep, {{"MODE", "rough"}}, "correct");
  EXPECT_NEAR(trial_with(sweep, {{"MODE", "rough"}}).check.error.value_or(0), 1e-3, 1e-6);
  EXPECT_EQ(trial_with(sweep, {{"MODE", "good"}}).check.error, 0.0);
}

TEST_P(Verdicts, ZerosProveNothing) {
  TuningLab lab(GetParam());
  save_npy(lab.folder / "in.npy", HostArray::of(DType::float32, {101, 10}, std::vector<float>(1010)));
  EXPECT_THAT(lab.sweep("{op: trap.twice, sweep: {MODE: [coarse]}}").failure,
              testing::HasSubstr("nothing but zeros"));
  EXPECT_EQ(lab.plan().variants[0].origin, Origin::manifest);
}

TEST_P(Verdicts, OneWrongElementAmongAMillionShows) {
  expect_verdict(TuningLab(GetParam()).sweep("{op: trap.spike}"), {{"LAST", 2}}, "correctness", "off by 1 ");
}

TEST_P(Verdicts, NoByteIsASafePoison) {
  const auto sweep = TuningLab(GetParam()).sweep("{op: trap.saturate}");
  expect_verdict(sweep, {{"LAST", 255}}, "correct");
  expect_verdict(sweep, {{"LAST", 254}}, "correctness", "not equal");
  expect_verdict(sweep, {{"LAST", 0}}, "correctness", "unwritten");
}

TEST_P(Verdicts, EqualBinariesWithEqualLaunchesAreTimedOnce) {
  const auto sweep =
      TuningLab(GetParam()).sweep("{op: trap.twice, sweep: {UNUSED: [0, 1], BLOCK: [64, 2048]}}");
  const tune::Trial usual = trial_with(sweep, {{"BLOCK", 64}, {"UNUSED", 0}});
  const tune::Trial twin = trial_with(sweep, {{"BLOCK", 64}, {"UNUSED", 1}});
  EXPECT_EQ(twin.same_as, usual.macros);
  EXPECT_EQ(twin.seconds, usual.seconds);
  EXPECT_GE(usual.seconds.size(), 5);
  EXPECT_TRUE(usual.is_winner && twin.is_tied);
  EXPECT_THAT(sweep.idle_macros, ElementsAre("UNUSED"));
  EXPECT_EQ(sweep.cost_of(usual).work, 2 * 1010);
  expect_verdict(sweep, {{"BLOCK", 2048}}, "runtime", "2048");
}

TEST_P(Verdicts, EqualBinariesWithOtherLaunchesAreNotEqual) {
  TuningLab lab(GetParam());
  // The probe's kernels read the size of their block from the launch.
  const auto sweep = lab.sweep("{op: probe.count, shape: [7, 5, 3]}\n- {op: probe.smear, axis: 1, cut: [1]}");
  ASSERT_EQ(sweep.trials.size(), 2);
  for (const tune::Trial& trial : sweep.trials) EXPECT_TRUE(trial.check.is_correct() && !trial.same_as);
}

TEST_P(Verdicts, AStepThatGathersItsSlabsIsTuned) {
  TuningLab lab(GetParam());
  lab.use_step(
      "{op: probe.count, shape: [7, 5, 3]}\n- {id: all, op: probe.total}\n"
      "- {id: one, op: probe.total, item: 3, inputs: {volume: count.result}}");
  const auto sweeps = lab.tune().sweeps;
  ASSERT_EQ(sweeps.size(), 2);
  EXPECT_EQ(sweeps[1].slab, "volume [1, 5, 3], sum []");
  for (const tune::Sweep& sweep : sweeps) expect_verdict(sweep, {{"BLOCK", 128}}, "correct");
}

TEST_P(Verdicts, AConfirmedGainReplacesTheDefaultInLaterRuns) {
  TuningLab lab(GetParam());
  const auto sweep = lab.sweep("{op: trap.dawdle}");
  EXPECT_TRUE(trial_with(sweep, {{"MODE", "good"}}).is_winner);
  EXPECT_TRUE(trial_with(sweep, {{"MODE", "slow"}}).is_default);
  const Variant chosen = lab.plan().variants.at(0);
  EXPECT_EQ(*find(chosen.macros, "MODE"), "good");
  EXPECT_EQ(chosen.origin, Origin::tuned);
}

TEST_P(Verdicts, AReferenceThatFailsItsOwnCheckDecidesNothing) {
  TuningLab lab(GetParam());
  const auto sweep = lab.sweep("{op: trap.careless}");
  EXPECT_THAT(sweep.failure, HasSubstr("reference variant"));
  EXPECT_EQ(sweep.winner(), nullptr);
  EXPECT_EQ(lab.plan().variants.at(0).origin, Origin::manifest);
}

TEST(Sweeps, KeepToPinsConstraintsAndTheAccuracyClass) {
  const auto sweep = TuningLab().sweep(
      "{op: trap.twice, accuracy: exact, macros: {BLOCK: 128}, sweep: {MODE: [rough, slow, coarse], BLOCK: "
      "[64]}}");
  ASSERT_EQ(sweep.trials.size(), 4);
  for (const tune::Trial& trial : sweep.trials) EXPECT_EQ(*find(trial.macros, "BLOCK"), 128);
  expect_verdict(sweep, {{"MODE", "rough"}}, "constraints", "standard");
  expect_verdict(sweep, {{"MODE", "slow"}}, "constraints", "BLOCK != 128");
}

TEST(Sweeps, StopWhenTheBudgetIsSpentButAlwaysMeasureTheDefault) {
  TuningLab lab;
  const auto sweep = lab.sweep("{op: trap.twice}", {.budget_seconds = 1e-3});
  EXPECT_EQ(sweep.legal_variants, 14 * 3 * 2 - 2);
  ASSERT_EQ(sweep.trials.size(), 1);
  EXPECT_TRUE(sweep.trials[0].is_default && sweep.trials[0].is_winner);
  EXPECT_EQ(lab.plan().variants.at(0).origin, Origin::manifest);
}

TEST(Sweeps, ResumeAfterAnInterruptionUnlessThePipelineChanged) {
  const std::string step = "{op: trap.twice, sweep: {MODE: [skip, coarse, rough, in_place]}}";
  TuningLab lab;
  const auto interrupt = [&] {
    lab.interrupt_after = 3;
    error_of([&] { lab.sweep(step); }, Status::interrupted);
    lab.interrupt_after = INT64_MAX;
  };
  interrupt();
  EXPECT_EQ(lab.plan().variants.at(0).origin, Origin::manifest);
  const auto resumed = lab.sweep(step);
  EXPECT_EQ(resumed.resumed_variants, 3);
  EXPECT_EQ(resumed.trials.size(), 5);
  expect_verdict(resumed, {{"MODE", "skip"}}, "correctness", "unwritten");
  EXPECT_EQ(lab.sweep(step).resumed_variants, 0);

  interrupt();
  EXPECT_EQ(lab.sweep("{op: trap.twice, sweep: {MODE: [skip, coarse]}}").resumed_variants, 0);
}

TEST(Sweeps, EscapeAllTextOnThePage) {
  TuningLab lab;
  lab.use_step("{id: '<script>', op: trap.twice, sweep: {MODE: [no_compile, rough]}}");
  const std::string page = tune::to_html(lab.tune());
  EXPECT_THAT(page, HasSubstr("&#60;script&#62;"));
  EXPECT_THAT(page, HasSubstr("&#60;b&#62;bold"));
  EXPECT_THAT(page, HasSubstr("<title>MODE</title>"));
  for (const char* unwanted : {"<script", "<b>bold", "://", "src=", "nan", "inf"})
    EXPECT_THAT(page, Not(HasSubstr(unwanted)));
}

}  // namespace
}  // namespace kiln::test
