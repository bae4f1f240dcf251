#include <algorithm>
#include <limits>
#include <utility>

#include "formats/tiff.hpp"
#include "formats/tiff/handle.hpp"
#include "kiln/error.hpp"
#include "kiln/parts.hpp"

namespace kiln::formats {
namespace {

constexpr std::string_view slice_prefix = "slice_";
constexpr std::string_view slice_ending = ".tif";

/// Writes each page as one strip, straight from the caller's memory.
class PageWriter : public ArrayWriter {
 public:
  PageWriter(const Destination& destination, const ArraySpec& spec)
      : tiff_(destination, needs_big_tiff(spec)), dtype_(spec.dtype), shape_(spec.shape()) {}

  void write(const ArrayView& part) override {
    const auto page_bytes = static_cast<std::int64_t>(size_of(dtype_)) * rows() * columns();
    auto* data = part.as<std::byte>();
    for (auto left = static_cast<std::int64_t>(part.bytes()); left > 0;) {
      if (written_ % page_bytes == 0) begin_page();
      const std::int64_t bytes = std::min(left, page_bytes - written_ % page_bytes);
      tiff_.check(TIFFWriteRawStrip(tiff_.get(), 0, data, bytes) == bytes);
      data += bytes;
      left -= bytes;
      written_ += bytes;
      if (written_ % page_bytes == 0) tiff_.check(TIFFWriteDirectory(tiff_.get()) == 1);
    }
  }

  void close() override { tiff_.close(); }

 private:
  static bool needs_big_tiff(const ArraySpec& spec) {
    constexpr std::size_t most_tag_bytes = 512;
    const std::size_t pages = spec.rank() == 3 ? spec.axes[0].size : 1;
    return spec.bytes() + pages * most_tag_bytes > std::numeric_limits<std::uint32_t>::max();
  }

  [[nodiscard]] std::uint32_t rows() const { return shape_[shape_.size() - 2]; }
  [[nodiscard]] std::uint32_t columns() const { return shape_.back(); }

  void begin_page() {
    TIFF* tiff = tiff_.get();
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, rows());
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, columns());
    TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, rows());
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, 1);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, static_cast<int>(8 * size_of(dtype_)));
    TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, tiff::sample_format(dtype_));
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    if (written_ == 0 && shape_.size() == 3 && shape_[0] == 1) {
      // Without it, a volume of one slice would come back as an image.
      const std::string description =
          fmt::format("{{\"shape\": [{}, {}, {}]}}", shape_[0], rows(), columns());
      TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, description.c_str());
    }
  }

  tiff::Handle tiff_;
  DType dtype_;
  Shape shape_;
  std::int64_t written_ = 0;
};

class FolderWriter : public ArrayWriter {
 public:
  FolderWriter(Destination folder, const ArraySpec& spec) : folder_(std::move(folder)) {
    const Shape shape = spec.shape();
    slice_ = ArraySpec::of(spec.dtype, {shape.end() - 2, shape.end()});
    digits_ = std::max<std::size_t>(5, std::to_string(spec.elements() / slice_.elements() - 1).size());
    std::error_code error;
    std::filesystem::create_directory(folder_.staged, error);
    if (error) fail("cannot write {}: {}", folder_.shown.string(), error.message());
  }

  void write(const ArrayView& part) override {
    parallel_for(part.elements() / slice_.elements(), [&](std::size_t i) {
      const std::string name =
          fmt::format("{}{:0{}}{}", slice_prefix, part.offset[0] + i, digits_, slice_ending);
      PageWriter file({folder_.staged / name, folder_.shown / name}, slice_);
      file.write(whole_view(part.as<std::byte>() + i * slice_.bytes(), slice_.dtype, slice_.shape()));
      file.close();
    });
  }

  void close() override {}

 private:
  Destination folder_;
  ArraySpec slice_;
  std::size_t digits_ = 0;
};

void check_array(const std::filesystem::path& path, const ArraySpec& spec) {
  const auto is_possible = [](std::int64_t size) { return size > 0 && std::in_range<std::uint32_t>(size); };
  if (spec.rank() < 2 || spec.rank() > 3 || is_complex(spec.dtype) ||
      !std::ranges::all_of(spec.shape(), is_possible)) {
    refuse("cannot write {} to {}: TIFF takes real images and volumes of 2 or 3 axes; use .npy or .h5",
           spec.to_string(), path.string());
  }
}

bool is_slice_name(std::string_view name) {
  if (!name.starts_with(slice_prefix) || !name.ends_with(slice_ending)) return false;
  name = name.substr(slice_prefix.size(), name.size() - slice_prefix.size() - slice_ending.size());
  return name.size() >= 5 && name.find_first_not_of("0123456789") == std::string_view::npos;
}

/// The new folder takes the place of whatever has its name.
void check_replaceable(const std::filesystem::path& folder) {
  std::error_code error;
  const std::filesystem::path place = folder.has_filename() ? folder : folder.parent_path();
  if (!std::filesystem::exists(place, error)) return;
  if (!std::filesystem::is_directory(place, error)) {
    refuse("cannot write a folder of TIFF files to {}: a file has that name", folder.string());
  }
  for (const auto& entry : std::filesystem::directory_iterator(place, error)) {
    const std::string name = entry.path().filename().string();
    if (is_slice_name(name) && entry.is_regular_file()) continue;
    refuse(
        "writing {} would replace that folder, but it holds {}, which Kiln did not write; name a new folder",
        folder.string(), name);
  }
  if (error) refuse("cannot write {}: {}", folder.string(), error.message());
}

}  // namespace

WritePlan plan_tiff(const std::filesystem::path& path, const ArraySpec& spec) {
  check_array(path, spec);
  return {{0}, [path, spec](const auto& staged) {
            return std::make_unique<PageWriter>(Destination{staged, path}, spec);
          }};
}

WritePlan plan_tiff_folder(const std::filesystem::path& folder, const ArraySpec& spec) {
  check_array(folder, spec);
  check_replaceable(folder);
  return {spec.rank() == 3 ? std::vector{0} : std::vector<int>{}, [folder, spec](const auto& staged) {
            return std::make_unique<FolderWriter>(Destination{staged, folder}, spec);
          }};
}

}  // namespace kiln::formats
