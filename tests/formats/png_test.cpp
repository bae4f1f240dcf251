#include "formats/png.hpp"

#include <cmath>
#include <limits>

#include "formats/files/arrays.hpp"

namespace kiln::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

HostArray preview(const HostArray& array, const formats::PreviewOptions& options = {}, int stream_axis = 0) {
  const TempFolder folder;
  const auto path = folder / "a.png";
  write_slabs(formats::plan_png(path, ArraySpec::of(array.dtype, array.shape), options), path, array,
              stream_axis, 2);
  return load_png(path);
}

HostArray row_of(const std::vector<double>& values) {
  return HostArray::of(DType::float64, {1, std::ssize(values)}, values);
}

TEST(Png, PicksItsSliceOutOfAStreamAlongAnyAxis) {
  const HostArray volume = counting_array({5, 6, 7});
  for (const int stream_axis : {0, 1, 2}) {
    const HostArray middle = preview(volume, {.window = {{0, 255}}}, stream_axis);
    EXPECT_EQ(middle.shape, (Shape{6, 7}));
    EXPECT_EQ(middle.values(), box_of(volume, {2, 0, 0}, {1, 6, 7}).values());
    const HostArray side = preview(volume, {.axis = 2, .index = 6, .window = {{0, 255}}}, stream_axis);
    EXPECT_EQ(side.shape, (Shape{5, 6}));
    EXPECT_EQ(side.values(), box_of(volume, {0, 0, 6}, {5, 6, 1}).values());
  }
}

TEST(Png, OutliersAndNonFiniteValuesDoNotSpoilTheWindow) {
  std::vector<double> values = counting_array({1001}).values();
  values[1] = -1e30;
  values[999] = 1e30;
  values.insert(values.end(), {std::nan(""), std::numeric_limits<double>::infinity()});
  const std::vector<double> greys = preview(row_of(values)).values();
  EXPECT_THAT((std::vector{greys[1], greys[5], greys[203], greys[995], greys[1001], greys[1002]}),
              ElementsAre(0, 0, 51, 255, 0, 255));
}

TEST(Png, EvenAndSparseImagesStayVisible) {
  std::vector<double> values(1000, 7);
  EXPECT_THAT(preview(row_of(values)).values(), Each(128));
  values[0] = 8;
  const std::vector<double> greys = preview(row_of(values)).values();
  EXPECT_THAT((std::vector{greys[0], greys[1]}), ElementsAre(255, 0));
  EXPECT_THAT(preview(row_of({std::nan("")})).values(), ElementsAre(0));
}

TEST(Png, RefusesWhatItCannotShow) {
  EXPECT_THAT(error_of([] { preview(counting_array({9})); }), HasSubstr("2 or 3 axes"));
  EXPECT_THAT(error_of([] { preview(random_array(DType::complex64, {2, 2})); }), HasSubstr("real"));
  EXPECT_THAT(error_of([] { preview(counting_array({4, 2, 2}), {.index = 4}); }), HasSubstr("0 to 3"));
}

}  // namespace
}  // namespace kiln::test
