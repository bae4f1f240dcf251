#include "tune/sample.hpp"

#include "engine/jit/workshop.hpp"
#include "engine/tune/tuning_lab.hpp"
#include "tune/worker_process.hpp"

namespace kiln::test {
namespace {

KILN_ON_EVERY_DEVICE(Samples);

TEST_P(Samples, HoldWhatTheStepReceivesInTheMiddleOfARun) {
  TuningLab lab(GetParam());
  // The first smear has no reach, and so multiplies by 9. The bias needs a pass of its own.
  lab.use_step(R"({op: probe.count, shape: [3, 40, 2], cut: [1]}
- {op: probe.total, cut: [1]}
- {id: first, op: probe.smear, reach: 0, cut: [1], inputs: {volume: count.result}}
- {op: probe.smear, axis: 1, reach: 2, cut: [1], inputs: {volume: first.result, bias: total.sum}})");
  Engine& engine = lab.engine();
  const Pipeline pipeline = load_pipeline(lab.request(), engine.registry());
  auto shape = tune::choose_sample(pipeline, 4, budget_for(&lab.hardware, {.slab_items = 12}));
  ASSERT_EQ(shape.slabs, (std::vector<Range>{{14, 26}, {19, 26}}));

  const auto sample = tune::capture_sample(engine, pipeline, 4, shape, lab.hardware, {.slab_items = 5});
  for (const Slab& slab : sample.slabs()) {
    EXPECT_EQ(*slab.input("bias").as<std::uint32_t>(), 239 * 240 / 2);
    const ArrayView& volume = slab.input("volume");
    const Range rows = volume.range(1);
    ASSERT_EQ(rows, (Range{slab.items.begin - 2, slab.items.end + 2}));
    for (std::int64_t i = 0; i < volume.elements(); ++i) {
      const std::int64_t in_whole = i / (2 * rows.size()) * 80 + 2 * rows.begin + i % (2 * rows.size());
      ASSERT_EQ(volume.as<std::uint32_t>()[i], 9 * in_whole);
    }
  }
}

TEST(Inspection, CompilesForGpus) {
  if (const auto trouble = nvrtc_trouble()) GTEST_SKIP() << *trouble;
  for (const auto& binary : tune::compile_inspection(TuningLab().engine().jit(), {Target::Backend::cuda, 90}))
    EXPECT_FALSE(binary->cubin.empty());
}

}  // namespace
}  // namespace kiln::test
