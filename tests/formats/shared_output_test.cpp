#include <algorithm>
#include <numeric>
#include <random>

#include "formats/files/arrays.hpp"

namespace kiln::test::shared_output {
namespace {

using formats::Opening;
using testing::AllOf;
using testing::HasSubstr;

class SharedOutput : public testing::TestWithParam<std::string> {
 protected:
  SharedOutput() { write_slabs(plan, folder / "plain", array, 0, array.shape[0]); }

  void write_item(formats::ArrayWriter& writer, int axis, std::int64_t item) const {
    Shape offset(array.shape.size(), 0);
    Shape shape = array.shape;
    offset[axis] = item;
    shape[axis] = 1;
    HostArray slab = box_of(array, offset, shape);
    writer.write({slab.bytes.data(), array.dtype, shape, offset});
    writer.flush();
  }

  TempFolder folder;
  std::filesystem::path staged = folder / "staged";
  HostArray array = random_array(DType::uint16, {7, 9, 13});
  formats::WritePlan plan = formats::plan_array_output(GetParam(), ArraySpec::of(array.dtype, array.shape));
};

INSTANTIATE_TEST_SUITE_P(As, SharedOutput,
                         testing::Values("result.npy", "result.raw", "result.h5", "result.nxs", "result.tif",
                                         "result", "result.nii", "result.nii.gz", "result.png"),
                         [](const auto& format) { return std::to_string(format.index); });

TEST_P(SharedOutput, TakesSlabsInAnyOrderFromAnyWriter) {
  std::minstd_rand random(5);
  for (const int axis : plan.stream_axes) {
    std::filesystem::remove_all(staged);
    std::vector<std::int64_t> items(array.shape[axis]);
    std::iota(items.begin(), items.end(), 0);
    std::ranges::shuffle(items, random);
    const auto leader = plan.create(staged);
    for (const std::int64_t item : items)
      write_item(item % 3 == 0 ? *leader : *plan.open(staged, Opening::join), axis, item);
    leader->close();
    EXPECT_TRUE(content_of(staged) == content_of(folder / "plain")) << "along axis " << axis;
  }
}

TEST_P(SharedOutput, MayBeJoinedAfterItWasClosed) {
  write_slabs(plan, staged, array);
  const auto resumed = plan.open(staged, Opening::join);
  write_item(*resumed, 0, 6);
  resumed->close();
  EXPECT_TRUE(content_of(staged) == content_of(folder / "plain"));
}

TEST_P(SharedOutput, CannotBeJoinedIfItIsNotThere) {
  EXPECT_THAT(error_of([&] { plan.open(staged, Opening::join); }, Status::failure),
              AllOf(HasSubstr(GetParam()), HasSubstr("is not there")));
  EXPECT_FALSE(std::filesystem::exists(staged));
}

// Large slabs take another way into a file that lives in memory.
TEST(SharedFile, KeepsTheNeighboursOfLargeSlabs) {
  const TempFolder folder;
  const HostArray array = random_array(DType::uint64, {3, 401, 1001});
  const formats::WritePlan plan =
      formats::plan_array_output("a.npy", ArraySpec::of(array.dtype, array.shape));
  const std::filesystem::path in_memory = "/dev/shm" / folder.path().filename();
  for (const std::filesystem::path& staged : {folder / "a.npy", in_memory}) {
    if (!std::filesystem::exists(staged.parent_path())) continue;
    for (const int axis : {0, 1}) {
      write_slabs(plan, staged, array, axis, axis == 0 ? 1 : 150);
      EXPECT_TRUE(content_of(staged).ends_with(array.bytes)) << staged << " along axis " << axis;
      std::filesystem::remove(staged);
    }
  }
}

}  // namespace
}  // namespace kiln::test::shared_output
