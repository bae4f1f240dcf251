#include <fmt/core.h>
#include <png.h>

#include <algorithm>

#include "tractograms.hpp"

namespace kiln::test {
namespace {

KILN_ON_EVERY_DEVICE(Preview);

/// The pixels that are bright in one channel and dim in the others, which leaves out the grey letters.
std::vector<std::array<int, 2>> pixels_in(const std::filesystem::path& path, int channel) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  EXPECT_TRUE(png_image_begin_read_from_file(&image, path.c_str()));
  image.format = PNG_FORMAT_RGB;
  std::vector<std::array<std::uint8_t, 3>> pixels(std::size_t{image.width} * image.height);
  png_image_finish_read(&image, nullptr, pixels.data(), 0, nullptr);
  std::vector<std::array<int, 2>> found;
  for (int i = 0; i < std::ssize(pixels); ++i) {
    const auto& pixel = pixels[i];
    const int others = std::max(pixel[(channel + 1) % 3], pixel[(channel + 2) % 3]);
    if (pixel[channel] < 150 || 2 * others > pixel[channel]) continue;
    found.push_back({i % static_cast<int>(image.width), i / static_cast<int>(image.width)});
  }
  std::ranges::sort(found);
  return found;
}

TEST_P(Preview, ShowsDirectionAsColourAndTheSidesInTheirPlaces) {
  // At one pixel per mm, in a grid that is stored from front to back and from right to left: a line from left
  // to right at the front and top, one from back to front at the left and bottom, and one from bottom to top
  // at the right and back.
  const Space space{{64, 64, 64}, {{{0, -1, 0}, {-1, 0, 0}, {0, 0, 1}}}};
  const Tractogram lines = {{{-10, 19.5, 14.5}, {10, 19.5, 14.5}},
                            {{-14.5, -10, -19.5}, {-14.5, 0.2, -19.5}, {-14.5, 10, -19.5}},
                            {{14.5, -19.5, 10}, {14.5, -19.5, -10}}};
  run_on(folder, lines, "- {op: tract.preview, path: out.png, size: 64}", {GetParam()}, {}, space);

  // Each view is cropped to x from -15 to 15, y from -20 to 20 and z from -20 to 15, inside a margin of 24.
  std::array<std::vector<std::array<int, 2>>, 3> expected;
  for (int i = 0; i < 20; ++i) {
    expected[0].insert(expected[0].end(), {{112 + 5 + i, 26}, {190 + 5 + i, 24}});
    expected[1].insert(expected[1].end(), {{24 + 10 + i, 26 + 34}, {190, 24 + 10 + i}});
    expected[2].insert(expected[2].end(), {{24 + 39, 26 + 5 + i}, {112 + 29, 26 + 5 + i}});
  }
  for (int channel = 0; channel < 3; ++channel) {
    std::ranges::sort(expected[channel]);
    EXPECT_EQ(pixels_in(folder / "out.png", channel), expected[channel]) << channel;
  }
}

TEST_P(Preview, IsTheSameInEveryVariantAndAtAnySlabSize) {
  Tractogram tractogram = random_tractogram(150, 70, 15);
  tractogram.push_back({{1e30F, 0, 0}, {0, -1e9F, 0}, {0, 1e9F, 0}, {0, 1e9F, 0}});
  const auto draw = [&](const std::string& macros, int items) {
    run_on(folder, tractogram,
           fmt::format("- {{op: tract.preview, path: out.png, size: 99, macros: {}}}", macros),
           {.device = GetParam(), .slab_items = items});
    return bytes_of(folder / "out.png");
  };
  const std::string expected = draw("{}", 0);
  EXPECT_GT(pixels_in(folder / "out.png", 0).size(), 10);
  for (const std::string& macros : lane_variants(GetParam()))
    EXPECT_TRUE(draw(macros, 3) == expected) << macros;
}

TEST_P(Preview, DrawsOnlyTheLettersWithoutStreamlines) {
  run_on(folder, {}, "- {op: tract.preview, path: out.png, size: 32}", {GetParam()});
  for (int channel = 0; channel < 3; ++channel)
    EXPECT_THAT(pixels_in(folder / "out.png", channel), testing::IsEmpty());
}

}  // namespace
}  // namespace kiln::test
