#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "../../../plugins/image/kernels/border.cuh"
#include "steps.hpp"

namespace kiln::test::imaging::points {
namespace {

using ::image::Border;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pointwise;

const std::vector<std::pair<std::string, Border>> named_borders = {{"reflect", Border::reflect},
                                                                   {"mirror", Border::mirror},
                                                                   {"nearest", Border::nearest},
                                                                   {"wrap", Border::wrap},
                                                                   {"constant", Border::constant}};

// A 3-D array in float64.
struct Volume {
  Shape shape;
  std::vector<double> values;

  explicit Volume(const HostArray& array) : shape(array.shape), values(array.values()) {}
  Volume(const Shape& sizes, const std::function<double(Shape)>& element) : shape(sizes) {
    for (std::int64_t i = 0; i < element_count(shape); ++i)
      values.push_back(element({i / shape[2] / shape[1], i / shape[2] % shape[1], i % shape[2]}));
  }

  [[nodiscard]] double at(const Shape& index, Border border = Border::constant, double cval = NAN) const {
    std::int64_t flat = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const std::int64_t within = ::image::index_within(index[axis], shape[axis], border);
      if (within < 0) return cval;
      flat = flat * shape[axis] + within;
    }
    return values[flat];
  }
};

// Runs the step whole and in slabs, which must agree to the bit.
void expect_result(const TempFolder& folder, const std::string& device, const std::string& step,
                   const HostArray& image, const Volume& expected, double tolerance = 0) {
  SCOPED_TRACE(step);
  const HostArray whole = result_of(folder, step, {{"image", image}}, {.device = device});
  ASSERT_EQ(whole.shape, expected.shape);
  EXPECT_THAT(whole.values(), Pointwise(DoubleNear(tolerance), expected.values));
  EXPECT_TRUE(
      result_of(folder, step, {{"image", image}}, {.device = device, .slab_items = 2, .force_copies = true})
          .bytes == whole.bytes);
}

KILN_ON_EVERY_DEVICE(Geometry);

TEST_P(Geometry, CropsAsPythonSlices) {
  const HostArray image = noisy({11, 6, 53});
  const Volume from(image);
  expect_result(folder, GetParam(), "op: image.crop, start: [2, null, -50], stop: [-1, 99, 50]", image,
                Volume({8, 6, 47}, [&](Shape i) {
                  return from.at({i[0] + 2, i[1], i[2] + 3});
                }));
  expect_result(folder, GetParam(),
                "op: image.crop, start: [null, 1, 99], stop: [0, 2, null], step: [-3, 1, -2]", image,
                Volume({4, 1, 27}, [&](Shape i) {
                  return from.at({10 - 3 * i[0], 1, 52 - 2 * i[2]});
                }));
}

TEST_P(Geometry, PadsByMoreThanTheImageInEveryMode) {
  const HostArray image = noisy({3, 1, 37});
  for (const auto& [mode, border] : named_borders) {
    const Volume from(image);
    expect_result(folder, GetParam(), "op: image.pad, width: [[8, 5], 2, [0, 40]], cval: 7, mode: " + mode,
                  image, Volume({16, 5, 77}, [&](Shape i) {
                    return from.at({i[0] - 8, i[1] - 2, i[2]}, border, 7);
                  }));
  }
}

TEST_P(Geometry, TransposesAndFlipsInEveryOrder) {
  std::vector<std::string> variants = {"{}"};
  if (has_barriers(GetParam())) variants.emplace_back("{transpose.KERNEL: shared}");
  std::mt19937 random(1);
  for (const Shape& shape : {Shape{16, 8, 72}, Shape{9, 67, 11}}) {
    const HostArray image = noisy(shape);
    const Volume from(image);
    for (Shape order = {0, 1, 2}; std::ranges::next_permutation(order).found;) {
      const std::size_t flipped = random() % 3;
      const Volume expected({shape[order[0]], shape[order[1]], shape[order[2]]}, [&](Shape i) {
        Shape index(3);
        for (int axis = 0; axis < 3; ++axis) index[order[axis]] = i[axis];
        index[flipped] = shape[flipped] - 1 - index[flipped];
        return from.at(index);
      });
      for (const std::string& macros : variants) {
        expect_result(folder, GetParam(),
                      fmt::format("op: image.transpose, axes: [{}, {}, {}], flip: {}, macros: {}", order[0],
                                  order[1], order[2], flipped, macros),
                      image, expected);
      }
    }
  }
}

// The kernel goes by the element's size, and by whether rows are whole multiples of 16 bytes.
TEST_P(Geometry, TransposesElementsOfEverySize) {
  std::vector<std::string> variants = {"{}", "{transpose.KERNEL: registers}"};
  if (has_barriers(GetParam())) variants.emplace_back("{transpose.KERNEL: shared}");
  std::mt19937 random(2);
  for (const DType dtype : {DType::uint8, DType::uint16, DType::float64}) {
    for (const Shape& shape : {Shape{2, 528, 144}, Shape{3, 131, 37}}) {
      const std::size_t size = size_of(dtype);
      HostArray image{dtype, shape, std::string(element_count(shape) * size, 0)};
      for (char& byte : image.bytes) byte = static_cast<char>(random());
      std::string expected;
      for (std::int64_t plane = 0; plane < shape[0]; ++plane) {
        for (std::int64_t x = 0; x < shape[2]; ++x) {
          for (std::int64_t y = 0; y < shape[1]; ++y)
            expected.append(image.bytes, ((plane * shape[1] + y) * shape[2] + x) * size, size);
        }
      }
      for (const std::string& macros : variants) {
        const HostArray result = result_of(folder, "op: image.transpose, axes: [0, 2, 1], macros: " + macros,
                                           {{"image", image}}, {.device = GetParam()});
        EXPECT_TRUE(result.bytes == expected) << size << " bytes, " << shape[1] << " rows, " << macros;
      }
    }
  }
}

TEST_P(Geometry, BinsWithEachKindOfRemainder) {
  const HostArray image = noisy({7, 4, 10});
  const Volume from(image);
  for (const std::string remainder : {"pad", "partial", "trim"}) {
    const Volume expected(remainder == "trim" ? Shape{2, 4, 2} : Shape{3, 4, 3}, [&](Shape i) {
      std::vector<double> bin =
          Volume({3, 1, 4}, [&](Shape j) {
            return from.at({3 * i[0] + j[0], i[1], 4 * i[2] + j[2]}, Border::constant, 9);
          }).values;
      if (remainder == "partial") std::erase(bin, 9);
      return std::accumulate(bin.begin(), bin.end(), 0.0) / static_cast<double>(bin.size());
    });
    expect_result(folder, GetParam(), "op: image.bin, factor: [3, 1, 4], cval: 9, remainder: " + remainder,
                  image, expected, 5e-7);
  }
  const HostArray counts = row_of<std::uint8_t>(DType::uint8, {255, 255, 3});
  EXPECT_THAT(
      result_of(folder, "op: image.bin, func: sum", {{"image", counts}}, {.device = GetParam()}).values(),
      ElementsAre(510, 3));
}

double cubic_spline(double x) {
  return std::pow(std::max(2 - std::abs(x), 0.0), 3) / 6 -
         2 * std::pow(std::max(1 - std::abs(x), 0.0), 3) / 3;
}

// Solves for the spline's coefficients by iteration, on a line that the border extends far enough.
Volume resized_along(const Volume& from, int axis, std::int64_t size, int order, Border border) {
  constexpr int margin = 20;
  Shape shape = from.shape;
  shape[axis] = size;
  return {shape, [&](Shape index) {
            const double x = (index[axis] + 0.5) * from.shape[axis] / size - 0.5;
            std::vector<double> line;
            const auto first = static_cast<std::int64_t>(x) - margin;
            for (index[axis] = first; index[axis] <= first + margin + margin; ++index[axis])
              line.push_back(from.at(index, border, 2));
            std::vector<double> knots = line;
            for (int round = 0; order == 3 && round < 20; ++round) {
              for (std::size_t i = 1; i + 1 < line.size(); ++i)
                knots[i] = (6 * line[i] - knots[i - 1] - knots[i + 1]) / 4;
            }
            double sum = 0;
            for (int i = margin - 3; i <= margin + 3; ++i)
              sum += knots[i] *
                     (order == 3 ? cubic_spline(x - first - i) : std::max(1 - std::abs(x - first - i), 0.0));
            return sum;
          }};
}

TEST_P(Geometry, InterpolatesInEveryMode) {
  const HostArray image = noisy({17, 2, 5});
  for (const auto& [mode, border] : named_borders) {
    for (const int order : {1, 3}) {
      Volume expected(image);
      for (const auto& [axis, size] : {std::pair{0, 7}, {1, 3}, {2, 8}})
        expected = resized_along(expected, axis, size, order, border);
      expect_result(folder, GetParam(),
                    fmt::format("op: image.resize, shape: [7, 3, 8], anti_aliasing: false, clip: false, "
                                "cval: 2, order: {}, mode: {}",
                                order, mode),
                    image, expected, 2e-6);
    }
  }
}

TEST_P(Geometry, InterpolatesSeveralAxesInOneLaunch) {
  if (!has_barriers(GetParam())) GTEST_SKIP() << "no barriers";
  for (const auto& [from, to] :
       {std::pair<Shape, Shape>{{13, 7, 53}, {19, 11, 71}}, {{1, 37, 91}, {1, 23, 67}}}) {
    const HostArray image = noisy(from);
    for (const auto& [mode, border] : named_borders) {
      if (mode == std::string("wrap")) continue;
      Volume expected(image);
      for (int axis = 0; axis < 3; ++axis) expected = resized_along(expected, axis, to[axis], 1, border);
      expect_result(
          folder, GetParam(),
          fmt::format("op: image.resize, shape: [{}, {}, {}], anti_aliasing: false, clip: false, cval: 2, "
                      "mode: {}, macros: {{KERNEL: tiles}}",
                      to[0], to[1], to[2], mode),
          image, expected, 2e-6);
    }
  }
}

TEST_P(Geometry, ResizingSmoothsWhatItCannotHoldAndClipsOvershoots) {
  const RunSettings settings{.device = GetParam()};
  std::vector<float> stripes(90);
  for (std::size_t i = 0; i < stripes.size(); ++i) stripes[i] = i % 2;
  const Arrays striped = {{"image", row_of(DType::float32, stripes)}};
  EXPECT_THAT(result_of(folder, "op: image.resize, shape: 18", striped, settings).values(),
              testing::Each(DoubleNear(0.5, 1e-4)));
  const Arrays edge = {{"image", row_of<float>(DType::float32, {0, 0, 0, 1, 1, 1})}};
  EXPECT_GT(
      std::ranges::max(
          result_of(folder, "op: image.resize, scale: 3, order: 3, clip: false", edge, settings).values()),
      1.05);
  EXPECT_EQ(
      std::ranges::max(result_of(folder, "op: image.resize, scale: 3, order: 3", edge, settings).values()),
      1);
}

TEST_P(Geometry, NearestResizingKeepsLabelsExact) {
  constexpr std::int64_t large = INT64_MAX - 1;
  EXPECT_EQ(result_of(folder, "op: image.resize, shape: 5, order: 0",
                      {{"image", row_of<std::int64_t>(DType::int64, {large, -1})}}, {.device = GetParam()})
                .bytes,
            row_of<std::int64_t>(DType::int64, {large, large, -1, -1, -1}).bytes);
}

TEST_P(Geometry, StreamsAlikeAlongEveryAxisAndHoweverDealt) {
  save_npy(folder / "in.npy", noisy({12, 13, 14}));
  const std::string steps = R"(
- {op: io.read, path: in.npy}
- {op: image.pad, width: 3, mode: mirror}
- {op: image.resize, shape: [9, 30, 17], order: 3, clip: false}
- {op: image.transpose, axes: [2, 0, 1], flip: 0}
- {op: image.crop, start: 1, step: [2, 1, 1]}
- {op: image.bin, factor: [3, 1, 4]}
- {op: io.write, path: out.npy})";
  run_steps(folder, steps, {.device = GetParam()});
  const std::string whole = load_npy(folder / "out.npy").bytes;
  expect_same_however_dealt({.device = GetParam(), .slab_items = 2},
                            [&](const RunSettings& settings) { return run_steps(folder, steps, settings); });
  EXPECT_TRUE(load_npy(folder / "out.npy").bytes == whole);
}

TEST(GeometryParameters, AreRefusedWithTheCause) {
  for (const auto& [step, message] : std::vector<std::pair<std::string, std::string>>{
           {"crop, start: 3, stop: 2", "leave nothing of axis 0"},
           {"crop, step: 0", "cannot be 0"},
           {"crop, start: [1.5, 0]", "takes integers"},
           {"pad, width: [[1, 2, 3], 0]", "[before, after]"},
           {"pad, width: -1", "0 or more"},
           {"bin, factor: 9, remainder: trim", "fills no bin"},
           {"resize", "either 'shape' or 'scale'"},
           {"resize, scale: 0", "above 0"},
           {"resize, scale: 1e30", "at most"},
           {"resize, scale: 2, order: 2", "3 (cubic)"},
           {"resize, shape: 1000000, anti_aliasing_sigma: 100, anti_aliasing: true", "too wide"},
           {"transpose, axes: [0, -2]", "axis 0 twice"},
           {"transpose, axes: [1]", "each of the 2 axes"},
           {"transpose, flip: row", "no axis 'row'"}}) {
    EXPECT_THAT(refusal_of("op: image." + step, {{"image", noisy({4, 5})}}), HasSubstr(message));
  }
}

}  // namespace
}  // namespace kiln::test::imaging::points
