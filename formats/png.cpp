#include "formats/png.hpp"

#include <png.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>
#include <vector>

#include "formats/binary_file.hpp"
#include "formats/convert.hpp"
#include "kiln/error.hpp"
#include "kiln/parts.hpp"

namespace kiln::formats {
namespace {

using Window = std::array<double, 2>;

Window find_window(const std::vector<double>& values, const Window& percentiles) {
  std::vector<double> finite;
  std::ranges::copy_if(values, std::back_inserter(finite), [](double value) { return std::isfinite(value); });
  if (finite.empty()) return {0, 1};
  const auto at = [&](double percentile) {
    const auto place =
        finite.begin() + std::lround(percentile / 100 * static_cast<double>(finite.size() - 1));
    std::ranges::nth_element(finite, place);
    return *place;
  };
  const Window window = {at(percentiles[0]), at(percentiles[1])};
  // A few points on an even background lie beyond the percentiles.
  return window[0] < window[1] ? window : Window{at(0), at(100)};
}

std::uint8_t grey_of(double value, const Window& window) {
  const auto [black, white] = window;
  if (std::isnan(value)) return 0;
  if (value == black && black == white) return 128;
  // Halving keeps the differences of the largest numbers finite.
  const double share = (value / 2 - black / 2) / (white / 2 - black / 2);
  return share > 0 ? static_cast<std::uint8_t>(std::lround(255 * std::min(share, 1.0))) : 0;
}

/// Writes the whole file, and closes it.
void encode_png(BinaryFile& file, png_uint_32 format, std::int64_t width, std::int64_t height,
                std::span<const std::uint8_t> samples) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.format = format;
  image.flags = PNG_IMAGE_FLAG_FAST;
  image.height = height;
  image.width = width;
  png_alloc_size_t bytes = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::vector<std::byte> encoded(bytes);
  if (png_image_write_to_memory(&image, encoded.data(), &bytes, 0, samples.data(), 0, nullptr) == 0) {
    fail("cannot write {}: {}", file.name(), image.message);
  }
  file.write(0, encoded.data(), bytes);
  file.close();
}

class PngWriter : public ArrayWriter {
 public:
  PngWriter(const Destination& destination, ArrayView slice, Shape sides, const PreviewOptions& options)
      : file_(destination),
        slice_(std::move(slice)),
        sides_(std::move(sides)),
        options_(options),
        kept_(slice_.bytes()) {
    slice_.data = kept_.data();
  }

  void write(const ArrayView& part) override { copy_overlap(part, slice_); }

  void close() override {
    std::vector<double> values(slice_.elements());
    convert(slice_, whole_view(values.data(), DType::float64, slice_.shape), file_.name());
    const Window window = options_.window ? *options_.window : find_window(values, options_.percentiles);
    std::vector<std::uint8_t> greys(values.size());
    std::ranges::transform(values, greys.begin(), [&](double value) { return grey_of(value, window); });
    encode_png(file_, PNG_FORMAT_GRAY, sides_[1], sides_[0], greys);
  }

 private:
  BinaryFile file_;
  ArrayView slice_;
  Shape sides_;
  PreviewOptions options_;
  std::vector<std::byte> kept_;
};

}  // namespace

WritePlan plan_png(const std::filesystem::path& path, const ArraySpec& spec, const PreviewOptions& options) {
  if (spec.rank() < 2 || spec.rank() > 3 || is_complex(spec.dtype) || spec.elements() == 0) {
    refuse("cannot write {} to {}: a preview shows a real image or volume of 2 or 3 axes", spec.to_string(),
           path.string());
  }
  ArrayView slice = whole_view(nullptr, spec.dtype, spec.shape());
  Shape sides = spec.shape();
  std::vector<int> stream_axes = {0, 1};
  if (spec.rank() == 3) {
    const std::int64_t size = sides.at(options.axis);
    const std::int64_t index = options.index.value_or(size / 2);
    if (index < 0 || index >= size) {
      refuse("cannot write slice {} to {}: the slices are numbered 0 to {}", index, path.string(), size - 1);
    }
    slice.offset[options.axis] = index;
    slice.shape[options.axis] = 1;
    sides.erase(sides.begin() + options.axis);
    stream_axes.push_back(2);
  }
  constexpr std::int64_t longest_side = 1'000'000;  // libpng's limit.
  if (std::ranges::max(sides) > longest_side || slice.elements() > std::int64_t{1} << 30) {
    refuse("cannot write {} to {}: it is too large for a preview", spec.to_string(), path.string());
  }
  return {stream_axes, [=](const auto& staged) {
            return std::make_unique<PngWriter>(Destination{staged, path}, slice, sides, options);
          }};
}

void write_png(const Destination& destination, std::int64_t width, std::int64_t height,
               std::span<const std::uint8_t> rgb) {
  BinaryFile file(destination);
  encode_png(file, PNG_FORMAT_RGB, width, height, rgb);
}

}  // namespace kiln::formats
