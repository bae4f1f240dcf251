#include "formats/png.hpp"

#include <png.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>
#include <vector>

#include "formats/binary_file.hpp"
#include "formats/boxes.hpp"
#include "formats/convert.hpp"
#include "formats/draft.hpp"
#include "formats/flat_array.hpp"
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

png_image png_of(png_uint_32 format, std::int64_t width, std::int64_t height) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.format = format;
  image.flags = PNG_IMAGE_FLAG_FAST;
  image.height = height;
  image.width = width;
  return image;
}

/// Returns the length of what it wrote.
std::int64_t encode_png(const BinaryFile& file, png_image image, std::span<const std::uint8_t> samples) {
  png_alloc_size_t bytes = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::vector<std::byte> encoded(bytes);
  if (png_image_write_to_memory(&image, encoded.data(), &bytes, 0, samples.data(), 0, nullptr) == 0) {
    fail("cannot write {}: {}", file.name(), image.message);
  }
  file.write(0, encoded.data(), bytes);
  return static_cast<std::int64_t>(bytes);
}

/// Keeps what lies in one slice of the array.
class SliceWriter : public FlatWriter {
 public:
  SliceWriter(const Destination& destination, ArrayView slice, std::int64_t offset, Opening opening)
      : FlatWriter(destination, ArraySpec::of(slice.dtype, slice.shape), offset, opening),
        slice_(std::move(slice)) {}

  void write(const ArrayView& part) override {
    std::optional<ArrayView> common = common_box(part, slice_);
    if (!common) return;
    std::vector<std::byte> elements(common->bytes());
    common->data = elements.data();
    copy_overlap(part, *common);
    FlatWriter::write(relative_to(*common, slice_.offset));
  }

 private:
  ArrayView slice_;
};

std::vector<std::uint8_t> greys_of(const BinaryFile& file, std::int64_t offset, ArrayView slice,
                                   const PreviewOptions& options) {
  std::vector<std::byte> elements(slice.bytes());
  file.read(offset, elements.data(), elements.size());
  slice.data = elements.data();
  std::vector<double> values(slice.elements());
  convert(slice, whole_view(values.data(), DType::float64, slice.shape), file.name());
  const Window window = options.window ? *options.window : find_window(values, options.percentiles);
  std::vector<std::uint8_t> greys(values.size());
  std::ranges::transform(values, greys.begin(), [&](double value) { return grey_of(value, window); });
  return greys;
}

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
  const png_image image = png_of(PNG_FORMAT_GRAY, sides[1], sides[0]);
  const auto offset = static_cast<std::int64_t>(PNG_IMAGE_PNG_SIZE_MAX(image));
  const auto open = [=](const Destination& destination, Opening opening) {
    return std::make_unique<SliceWriter>(destination, slice, offset, opening);
  };
  const auto encode = [=](const BinaryFile& file, const Destination&) {
    return encode_png(file, image, greys_of(file, offset, slice, options));
  };
  return plan_with_draft(path, stream_axes, {offset, open, encode});
}

void write_png(const Destination& destination, std::int64_t width, std::int64_t height,
               std::span<const std::uint8_t> rgb) {
  BinaryFile file(destination);
  encode_png(file, png_of(PNG_FORMAT_RGB, width, height), rgb);
  file.close();
}

}  // namespace kiln::formats
