#include "pipeline/store.hpp"

#include "support/fixtures.hpp"

namespace kiln::test {
namespace {

const Shape stored_shape = {3, 5, 4};

/// The positions, in the whole array, of the elements of these items.
std::vector<int> positions(int axis, Range items) {
  std::vector<int> found;
  for (int i = 0; i < element_count(stored_shape); ++i) {
    const int item = std::array{i / 20, i / 4 % 5, i % 4}[axis];
    if (item >= items.begin && item < items.end) found.push_back(i);
  }
  return found;
}

ArrayView view_of(std::vector<int>& values, int axis, Range items) {
  ArrayView view{values.data(), DType::int32, stored_shape, {0, 0, 0}};
  view.shape[axis] = items.size();
  view.offset[axis] = items.begin;
  return view;
}

void check_reslicing(Store store, int from, int to) {
  for (const Range items : {Range{2, stored_shape[from]}, Range{0, 2}}) {
    std::vector<int> slab = positions(from, items);
    store.write(view_of(slab, from, items));
  }
  for (const Range items : {Range{1, 3}, Range{0, stored_shape[to]}}) {
    std::vector<int> slab(positions(to, items).size(), -1);
    store.read(view_of(slab, to, items));
    EXPECT_EQ(slab, positions(to, items)) << "from axis " << from << " to " << to;
  }
}

TEST(Store, ReslicesBetweenAnyAxesInMemoryAndOnDisk) {
  const TempFolder folder;
  const ArraySpec spec = ArraySpec::of(DType::int32, stored_shape);
  for (int from = 0; from < 3; ++from) {
    for (int to = 0; to < 3; ++to) {
      check_reslicing(Store(spec), from, to);
      check_reslicing(Store(spec, std::make_unique<ScratchFile>(folder.path())), from, to);
    }
  }
}

TEST(ScratchFile, HasNoNameOnDiskAndSaysWhereItFailed) {
  const TempFolder folder;
  const ScratchFile file(folder.path());
  EXPECT_THAT(folder.names(), testing::IsEmpty());
  EXPECT_THAT(error_of([&] { const ScratchFile lost(folder / "gone"); }, Status::failure),
              testing::ContainsRegex("gone: No such file.*KILN_SCRATCH_DIR"));
}

}  // namespace
}  // namespace kiln::test
