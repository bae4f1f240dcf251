#include "formats/tiff/pages.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

#include "formats/header_checks.hpp"
#include "formats/tiff/handle.hpp"
#include "formats/tiff/layout.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"

namespace kiln::formats::tiff {
namespace {

DType dtype_of(const Handle& tiff) {
  const auto bits = tiff.tag<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
  auto format = tiff.tag<std::uint16_t>(TIFFTAG_SAMPLEFORMAT);
  if (format == SAMPLEFORMAT_VOID) format = SAMPLEFORMAT_UINT;
  for (int i = static_cast<int>(DType::int8); i <= static_cast<int>(DType::complex128); ++i) {
    const auto dtype = static_cast<DType>(i);
    if (size_of(dtype) * 8 == bits && sample_format(dtype) == format) return dtype;
  }
  refuse("{} has {}-bit samples of format {}; save it with 8, 16, 32 or 64 bits", tiff.file().name(), bits,
         format);
}

void check_encoding(const Handle& tiff) {
  const auto compression = tiff.tag<std::uint16_t>(TIFFTAG_COMPRESSION);
  if (TIFFIsCODECConfigured(compression) == 0) {
    const TIFFCodec* codec = TIFFFindCODEC(compression);
    refuse("{} uses the compression {} ({}), which this libtiff cannot decode", tiff.file().name(),
           compression, codec != nullptr ? codec->name : "unknown");
  }
  if (tiff.tag<std::uint16_t>(TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_YCBCR) {
    refuse("{} holds YCbCr colours; save it as grey values or RGB", tiff.file().name());
  }
  if (tiff.tag<std::uint32_t>(TIFFTAG_IMAGEDEPTH) > 1) {
    refuse("{} has pages that are volumes; save it with one slice a page", tiff.file().name());
  }
}

/// libtiff takes a list of tags that is cut short for the last page's, and drops a tag whose values are cut
/// off.
void check_tags_are_whole(const Handle& tiff) {
  const auto number_at = [&](std::int64_t offset, std::size_t size) {
    std::string bytes = tiff.file().read(offset, size);
    if (TIFFIsBigEndian(tiff.get()) == 0) std::ranges::reverse(bytes);
    std::uint64_t value = 0;
    for (const unsigned char byte : bytes) value = value << 8 | byte;
    return value;
  };
  const std::size_t word = TIFFIsBigTIFF(tiff.get()) != 0 ? 8 : 4;
  const std::size_t count_bytes = word == 8 ? 8 : 2;
  const std::size_t entry_bytes = 4 + 2 * word;
  const std::int64_t first = TIFFCurrentDirOffset(tiff.get()) + count_bytes;
  const std::uint64_t count = number_at(first - count_bytes, count_bytes);
  tiff.file().require(first, count * entry_bytes + word);
  for (std::int64_t entry = first; std::cmp_less(entry, first + count * entry_bytes); entry += entry_bytes) {
    // Instruments often get their private tags wrong, and those do not matter here.
    if (number_at(entry, 2) > TIFFTAG_SAMPLEFORMAT) continue;
    const std::uint64_t bytes =
        number_at(entry + 4, word) * TIFFDataWidth(static_cast<TIFFDataType>(number_at(entry + 2, 2)));
    if (bytes > word) tiff.file().require(number_at(entry + 4 + word, word), bytes);
  }
}

/// By how much a compression can shrink a strip or tile at best.
std::uint64_t best_ratio(std::uint16_t compression) {
  switch (compression) {
    case COMPRESSION_NONE:
      return 1;
    case COMPRESSION_PACKBITS:
      return 64;
    case COMPRESSION_DEFLATE:
    case COMPRESSION_ADOBE_DEFLATE:
      return best_deflate_ratio;
    case COMPRESSION_LZW:
      return 4096;
    default:
      return 1 << 20;
  }
}

/// Every strip or tile must lie in the file, and be long enough for its pixels.
void check_blocks(const Handle& tiff) {
  const bool is_tiled = TIFFIsTiled(tiff.get()) != 0;
  const std::uint64_t ratio = best_ratio(tiff.tag<std::uint16_t>(TIFFTAG_COMPRESSION));
  const std::uint64_t rows = tiff.tag<std::uint32_t>(TIFFTAG_IMAGELENGTH);
  const std::uint64_t strip_rows =
      std::clamp<std::uint64_t>(tiff.tag<std::uint32_t>(TIFFTAG_ROWSPERSTRIP), 1, rows);
  const std::uint32_t blocks = is_tiled ? TIFFNumberOfTiles(tiff.get()) : TIFFNumberOfStrips(tiff.get());
  for (std::uint32_t i = 0; i < blocks; ++i) {
    const std::uint64_t offset = TIFFGetStrileOffset(tiff.get(), i);
    const std::uint64_t held = TIFFGetStrileByteCount(tiff.get(), i);
    tiff.file().require(offset, held);
    const std::uint64_t first_row = i % ceil_div(rows, strip_rows) * strip_rows;
    const std::uint64_t needed = is_tiled
                                     ? TIFFTileSize64(tiff.get())
                                     : TIFFVStripSize64(tiff.get(), std::min(strip_rows, rows - first_row));
    if (offset == 0 || held == 0 || needed == 0 || needed / ratio > held) {
      refuse("{} is incomplete: {} {} has {} bytes for {} bytes of pixels", tiff.file().name(),
             is_tiled ? "tile" : "strip", i, offset == 0 ? 0 : held, needed);
    }
  }
}

/// Where a plane of uncompressed strips starts, if they follow each other without a gap.
std::optional<std::int64_t> flat_offset(const Handle& tiff, std::uint16_t sample) {
  if (TIFFIsTiled(tiff.get()) != 0 || tiff.tag<std::uint16_t>(TIFFTAG_COMPRESSION) != COMPRESSION_NONE ||
      tiff.tag<std::uint16_t>(TIFFTAG_FILLORDER) != FILLORDER_MSB2LSB) {
    return std::nullopt;
  }
  const std::uint32_t first = TIFFComputeStrip(tiff.get(), 0, sample);
  const std::uint32_t last =
      TIFFComputeStrip(tiff.get(), tiff.tag<std::uint32_t>(TIFFTAG_IMAGELENGTH) - 1, sample);
  const std::uint64_t offset = TIFFGetStrileOffset(tiff.get(), first);
  const std::uint64_t strip_bytes = TIFFStripSize64(tiff.get());
  for (std::uint32_t strip = first + 1; strip <= last; ++strip) {
    if (TIFFGetStrileOffset(tiff.get(), strip) != offset + (strip - first) * strip_bytes) return std::nullopt;
  }
  return offset;
}

Stack scan_page(const Handle& tiff, const std::shared_ptr<const std::filesystem::path>& file) {
  check_encoding(tiff);
  const std::int64_t rows = tiff.tag<std::uint32_t>(TIFFTAG_IMAGELENGTH);
  const std::int64_t columns = tiff.tag<std::uint32_t>(TIFFTAG_IMAGEWIDTH);
  const auto samples = tiff.tag<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL);
  const bool are_apart = tiff.tag<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
  const bool is_tiled = TIFFIsTiled(tiff.get()) != 0;

  Stack page{ArraySpec::of(dtype_of(tiff), {rows, columns}), {}, {1, 1}, {}};
  if (samples > 1 && !are_apart) page.plane.axes.push_back({"", samples});
  check_shape(tiff.file().name(), page.plane.shape());
  tiff.check(rows > 0 && columns > 0 && samples > 0);
  check_blocks(tiff);
  const bool is_big_endian = TIFFIsBigEndian(tiff.get()) != 0;
  const std::uint16_t planes = are_apart ? samples : 1;
  for (std::uint16_t sample = 0; sample < planes; ++sample) {
    const auto offset = flat_offset(tiff, sample);
    page.planes.push_back({file, TIFFCurrentDirOffset(tiff.get()), sample, offset,
                           is_big_endian ? std::endian::big : std::endian::little});
    if (offset) {
      tiff.file().require(*offset, page.plane.bytes());
    } else if (is_tiled) {
      page.block = {tiff.tag<std::uint32_t>(TIFFTAG_TILELENGTH), tiff.tag<std::uint32_t>(TIFFTAG_TILEWIDTH)};
    } else {
      page.block = {std::min<std::int64_t>(tiff.tag<std::uint32_t>(TIFFTAG_ROWSPERSTRIP), rows), columns};
    }
  }
  return page;
}

/// The text between the first `start` and the next `end`, or the end of the text.
std::string_view between(std::string_view text, std::string_view start, char end) {
  const std::size_t found = text.find(start);
  if (found == std::string_view::npos) return {};
  text.remove_prefix(found + start.size());
  return trim(text.substr(0, text.find(end)));
}

std::int64_t imagej_count(std::string_view description, const std::string& key) {
  if (!description.starts_with("ImageJ=")) return 1;
  return parse_int(between(description, "\n" + key + "=", '\n')).value_or(1);
}

/// The leading axes as ImageJ or, with {"shape": [...]}, tifffile and Kiln describe them.
std::optional<Shape> described_axes(std::string_view description, const Shape& plane) {
  Shape sizes;
  if (description.starts_with("ImageJ=")) {
    for (const char* key : {"frames", "slices", "channels"}) {
      if (const std::int64_t size = imagej_count(description, key); size > 1) sizes.push_back(size);
    }
    return sizes;
  }
  for (std::string_view list = between(description, "\"shape\": [", ']'); !list.empty();) {
    const std::size_t comma = std::min(list.find(','), list.size());
    sizes.push_back(std::max<std::int64_t>(parse_int(trim(list.substr(0, comma))).value_or(0), 0));
    list.remove_prefix(std::min(comma + 1, list.size()));
  }
  if (sizes.size() < plane.size() || !std::equal(plane.rbegin(), plane.rend(), sizes.rbegin()))
    return std::nullopt;
  sizes.resize(sizes.size() - plane.size());
  return sizes;
}

/// ImageJ's files over 4 GB, and some of tifffile's, have tags for their first page alone.
void add_untagged_planes(const BinaryFile& file, std::int64_t count, Stack& stack) {
  Plane plane = stack.planes[0];
  if (stack.planes.size() > 1 || !plane.flat_offset) {
    refuse("{} is incomplete: it describes {} images, but holds {}", file.name(), count, stack.planes.size());
  }
  const auto bytes = static_cast<std::int64_t>(stack.plane.bytes());
  check_shape(file.name(), {count, bytes});
  file.require(*plane.flat_offset, count * bytes);
  while (std::ssize(stack.planes) < count) {
    *plane.flat_offset += bytes;
    stack.planes.push_back(plane);
  }
}

}  // namespace

void Stack::append(const Stack& more, const std::string& name) {
  if (planes.empty()) {
    *this = more;
  } else if (more.plane.dtype != plane.dtype || more.plane.shape() != plane.shape()) {
    refuse("{} holds {}, but the first image of {} holds {}", name, more.plane.to_string(),
           planes[0].file->string(), plane.to_string());
  } else {
    planes.insert(planes.end(), more.planes.begin(), more.planes.end());
    block = {std::max(block[0], more.block[0]), std::max(block[1], more.block[1])};
  }
  leading = {std::ssize(planes)};
}

Stack scan_pages(const std::filesystem::path& path) {
  const auto file = std::make_shared<const std::filesystem::path>(path);
  const Handle tiff(path);
  const char* text = tiff.tag<const char*>(TIFFTAG_IMAGEDESCRIPTION);
  const std::string description = text != nullptr ? text : "";

  Stack stack;
  for (int number = 1;; ++number) {
    check_tags_are_whole(tiff);
    const bool is_thumbnail = (tiff.tag<std::uint32_t>(TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) != 0;
    if (!is_thumbnail)
      stack.append(scan_page(tiff, file), fmt::format("page {} of {}", number, path.string()));
    if (TIFFLastDirectory(tiff.get()) != 0) break;
    tiff.check(TIFFReadDirectory(tiff.get()) == 1);
  }
  if (stack.planes.empty()) refuse("{} holds only thumbnails", path.string());

  const std::optional<Shape> described = described_axes(description, stack.plane.shape());
  if (described) check_shape(path.string(), *described);
  const bool lacks_tags = described && description.find("\"truncated\": true") != std::string::npos;
  // A single page that was cut from a stack often keeps the stack's shape in its description.
  const bool must_fit = lacks_tags || (described && stack.planes.size() > 1);
  const std::int64_t count =
      std::max(must_fit ? element_count(*described) : 1, imagej_count(description, "images"));
  if (count > std::ssize(stack.planes)) add_untagged_planes(tiff.file(), count, stack);

  stack.leading = stack.planes.size() == 1 ? Shape{} : Shape{std::ssize(stack.planes)};
  if (described && element_count(*described) == std::ssize(stack.planes)) stack.leading = *described;
  return stack;
}

}  // namespace kiln::formats::tiff
