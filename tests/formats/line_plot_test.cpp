#include "formats/line_plot.hpp"

#include <png.h>

#include <cmath>

#include "support/fixtures.hpp"

namespace kiln::test::line_plots {
namespace {

/// The pixels in the first series' colour, and the image's height.
struct Drawn {
  explicit Drawn(const std::vector<formats::LinePlot>& plots) {
    const TempFolder folder;
    formats::write_line_plots({folder / "p.png", "p.png"}, plots);
    png_image image{};
    image.version = PNG_IMAGE_VERSION;
    EXPECT_TRUE(png_image_begin_read_from_file(&image, (folder / "p.png").c_str()));
    std::vector<std::array<std::uint8_t, 3>> pixels(std::size_t{image.width} * image.height);
    image.format = PNG_FORMAT_RGB;
    EXPECT_TRUE(png_image_finish_read(&image, nullptr, pixels.data(), 0, nullptr));
    height = image.height;
    for (std::size_t i = 0; i < pixels.size(); ++i) {
      if (pixels[i] == std::array<std::uint8_t, 3>{0, 114, 178})
        blue.emplace_back(i % image.width, i / image.width);
    }
  }

  std::vector<std::pair<int, int>> blue;  ///< Column and row, from the top.
  unsigned height;
};

formats::LinePlot plot_of(const std::vector<formats::PlotPoint>& points) {
  return {"Titl\u00e9", "x", "y", {{.points = points}}};
}

TEST(LinePlot, RisingValuesRiseAndAGapBreaksTheLine) {
  const Drawn whole({plot_of({{0, 0}, {10, 1e-9}})});
  ASSERT_GT(whole.blue.size(), 800);
  EXPECT_GT(whole.blue.front().first, whole.blue.back().first + 800);
  EXPECT_LT(whole.blue.front().second, whole.blue.back().second - 300);
  const Drawn broken({plot_of({{0, 0}, {5, std::nan("")}, {10, 1e-9}})});
  EXPECT_THAT(broken.blue.size(), testing::AllOf(testing::Gt(20), testing::Lt(100)));
}

TEST(LinePlot, TakesFlatEmptyAndExtremeSeries) {
  const Drawn empty({plot_of({})});
  EXPECT_TRUE(empty.blue.empty());
  for (const double y : {0.0, -7.0, 1e299, 1e-320}) {
    const Drawn flat({plot_of({{1, y}, {2, y}, {3, HUGE_VAL}}), plot_of({{y, y}})});
    EXPECT_GT(flat.blue.size(), 800) << y;
    EXPECT_EQ(flat.height, 2 * empty.height);
  }
}

}  // namespace
}  // namespace kiln::test::line_plots
