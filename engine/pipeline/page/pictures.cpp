#include "pipeline/page/pictures.hpp"

#include <openssl/evp.h>
#include <png.h>

#include <algorithm>
#include <cmath>
#include <iterator>

#include "kiln/error.hpp"
#include "pipeline/page/html.hpp"

namespace kiln {
namespace {

struct Window {
  double low;
  double high;

  [[nodiscard]] double position_of(float value) const {
    return high > low ? std::clamp((value - low) / (high - low), 0.0, 1.0) : 0.5;
  }
};

// A few outliers must not take all the contrast, but a mask's few set pixels must still show.
Window window_of(const std::vector<float>& sorted, bool trims) {
  const std::size_t trimmed = trims ? sorted.size() / 200 : 0;
  const Window inner{sorted[trimmed], sorted[sorted.size() - 1 - trimmed]};
  return inner.high > inner.low ? inner : Window{sorted.front(), sorted.back()};
}

// The palette is 255 greys, and blue for what is not finite.
std::string grey_png(const Preview& preview, Window window) {
  constexpr int greys = 255;
  std::vector<png_byte> palette;
  for (int grey = 0; grey < greys; ++grey) palette.insert(palette.end(), 3, grey * 255 / (greys - 1));
  palette.insert(palette.end(), {70, 110, 170});
  std::vector<png_byte> pixels(preview.values.size());
  std::ranges::transform(preview.values, pixels.begin(), [&](float value) {
    return std::isfinite(value) ? std::lround(window.position_of(value) * (greys - 1)) : greys;
  });

  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = preview.columns;
  image.height = preview.rows;
  image.format = PNG_FORMAT_RGB_COLORMAP;
  image.colormap_entries = greys + 1;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string png(size, '\0');
  if (png_image_write_to_memory(&image, png.data(), &size, 0, pixels.data(), 0, palette.data()) == 0)
    fail("cannot draw a preview: {}", image.message);
  png.resize(size);
  return png;
}

std::string curve(const Preview& preview, Window window) {
  std::string path;
  bool is_drawing = false;
  for (std::int64_t i = 0; i < preview.columns; ++i) {
    const bool is_finite = std::isfinite(preview.values[i]);
    if (is_finite) {
      path += fmt::format("{}{:.1f} {:.1f}", is_drawing ? "L" : "M",
                          2 + 296.0 * static_cast<double>(i) /
                                  static_cast<double>(std::max<std::int64_t>(preview.columns - 1, 1)),
                          148 - 146 * window.position_of(preview.values[i]));
    }
    is_drawing = is_finite;
  }
  return fmt::format(R"(<svg viewBox="0 0 300 150" role="img" aria-label="{}"><path d="{}"/></svg>)",
                     escaped(preview.port), path);
}

}  // namespace

std::optional<Picture> draw(const Preview& preview) {
  std::vector<float> sorted;
  std::ranges::copy_if(preview.values, std::back_inserter(sorted),
                       [](float value) { return std::isfinite(value); });
  if (sorted.empty()) return std::nullopt;
  std::ranges::sort(sorted);
  const Window window = window_of(sorted, preview.rows > 1);
  if (preview.rows == 1)
    return Picture{curve(preview, window), fmt::format("from {:.5g} to {:.5g}", window.low, window.high)};
  const std::string scale = window.high > window.low
                                ? fmt::format("black {:.5g}, white {:.5g}", window.low, window.high)
                                : fmt::format("grey {:.5g}", window.low);
  const std::string image = png_element(grey_png(preview, window), preview.port);
  const bool is_enlarged = std::max(preview.rows, preview.columns) < 200;
  return Picture{is_enlarged ? R"(<div class="coarse">)" + image + "</div>" : image,
                 scale + (sorted.size() < preview.values.size() ? ", blue not finite or not computed" : "")};
}

std::string png_element(const std::string& png, const std::string& description) {
  std::string base64((png.size() + 2) / 3 * 4 + 1, '\0');
  base64.resize(EVP_EncodeBlock(reinterpret_cast<unsigned char*>(base64.data()),
                                reinterpret_cast<const unsigned char*>(png.data()),
                                static_cast<int>(png.size())));
  return fmt::format(R"(<img alt="{}" src="data:image/png;base64,{}">)", escaped(description), base64);
}

}  // namespace kiln
