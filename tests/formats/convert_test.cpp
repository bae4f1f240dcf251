#include "formats/convert.hpp"

#include <cmath>

#include "formats/files/arrays.hpp"
#include "kiln/parts.hpp"

namespace kiln::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

HostArray converted(HostArray from, DType dtype) {
  HostArray to{dtype, from.shape, std::string(element_count(from.shape) * size_of(dtype), '\xa5')};
  formats::convert(whole_view(from.bytes.data(), from.dtype, from.shape),
                   whole_view(to.bytes.data(), dtype, to.shape), "source");
  return to;
}

HostArray doubles(const std::vector<double>& values) {
  return HostArray::of(DType::float64, {std::ssize(values)}, values);
}

TEST(Convert, SmallNumbersSurviveEveryPairOfTypes) {
  for (const DType from : all_dtypes()) {
    for (const DType to : all_dtypes()) {
      if (!formats::can_convert(from, to)) continue;
      const double top = from == DType::boolean || to == DType::boolean ? 1 : 127;
      const HostArray wide =
          converted(converted(converted(doubles({0, 1, 127}), from), to), DType::complex128);
      EXPECT_EQ(wide.bytes, doubles({0, 0, 1, 0, top, 0}).bytes) << name_of(from) << " to " << name_of(to);
    }
  }
}

TEST(Convert, IntegersAreRoundedAndNeverWrapped) {
  EXPECT_THAT(converted(doubles({-0.4, 0.5, 1.5, 255.4}), DType::uint8).values(), ElementsAre(0, 0, 2, 255));
  for (const double value : {-1.0, 255.5, std::nan("")}) {
    EXPECT_THAT(error_of([&] { converted(doubles({value}), DType::uint8); }),
                HasSubstr("does not fit into uint8"));
  }
  EXPECT_THAT(error_of([&] { converted(doubles({0x1p63}), DType::int64); }), HasSubstr("source holds"));
  EXPECT_THAT(error_of([&] { converted(counting_array({1}, 40000), DType::int16); }), HasSubstr("40000"));
}

TEST(Convert, HalvesFollowIeee754) {
  const std::vector<std::uint16_t> bits = {0x3c00, 0x3c00, 0x3c02, 0xc000, 0x0001,
                                           0x0000, 0x0400, 0x7bff, 0x7c00};
  const HostArray values =
      doubles({1, 1 + 0x1p-11, 1 + 0x3p-11, -2, 0x1p-24, 0x1p-25, 0x1p-14, 65519, 65520});
  EXPECT_EQ(converted(values, DType::float16).bytes, HostArray::of(DType::float16, {9}, bits).bytes);

  HostArray every_positive = counting_array({0x7c01});
  every_positive.dtype = DType::float16;
  EXPECT_TRUE(converted(converted(every_positive, DType::float32), DType::float16).bytes ==
              every_positive.bytes);
  EXPECT_TRUE(
      std::isnan(converted(converted(doubles({std::nan("")}), DType::float16), DType::float32).values()[0]));
}

TEST(Convert, ReadersConvertEveryPiece) {
  const TempFolder folder;
  const HostArray array = counting_array({3, 500, 501});
  save_npy(folder / "a.npy", array);
  EXPECT_TRUE(formats::open_array(folder / "a.npy")->read_numbers() == array.values());
}

}  // namespace
}  // namespace kiln::test
