#include "formats/nifti/header.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include "formats/convert.hpp"
#include "kiln/error.hpp"
#include "kiln/parts.hpp"

namespace kiln::formats::nifti {
namespace {

struct Version {
  std::int32_t header_bytes;
  std::size_t magic_offset;
  std::string_view magic;
};
constexpr std::array<Version, 2> versions = {{{348, 344, {"n+1\0", 4}}, {540, 4, {"n+2\0\r\n\x1a\n", 8}}}};
/// After the header; they say whether extensions follow.
constexpr int flag_bytes = 4;

struct Field {
  struct Place {
    std::size_t offset;
    DType dtype;
  };
  std::span<double> values;
  std::array<Place, 2> places;  ///< For each version.
};

std::vector<Field> fields_of(Header& header) {
  using enum DType;
  return {{header.dim, {{{40, int16}, {16, int64}}}},
          {{&header.datatype, 1}, {{{70, int16}, {12, int16}}}},
          {{&header.bitpix, 1}, {{{72, int16}, {14, int16}}}},
          {header.pixdim, {{{76, float32}, {104, float64}}}},
          {{&header.vox_offset, 1}, {{{108, float32}, {168, int64}}}},
          {{&header.scl_slope, 1}, {{{112, float32}, {176, float64}}}},
          {{&header.scl_inter, 1}, {{{116, float32}, {184, float64}}}},
          {{&header.xyzt_units, 1}, {{{123, uint8}, {500, int32}}}},
          {{&header.qform_code, 1}, {{{252, int16}, {344, int32}}}},
          {{&header.sform_code, 1}, {{{254, int16}, {348, int32}}}},
          {header.quatern, {{{256, float32}, {352, float64}}}},
          {header.qoffset, {{{268, float32}, {376, float64}}}},
          {header.srow, {{{280, float32}, {400, float64}}}}};
}

ArrayView view_of(std::span<double> values, DType dtype) {
  return whole_view(values.data(), dtype, {std::ssize(values)});
}

bool holds_its_voxels(std::string_view bytes, const Version& version, const Header& header) {
  using namespace std::string_view_literals;
  const std::string_view magic = bytes.substr(version.magic_offset, version.magic.size());
  // nifticlib 3.0 leaves the line ends out of NIfTI-2's mark, and marks a single file as one of a pair.
  return magic == version.magic || magic == "n+2\0\0\0\0\0"sv ||
         (magic == "ni2\0\0\0\0\0"sv && header.vox_offset >= version.header_bytes + flag_bytes);
}

}  // namespace

Header read_header(GzipReader& file) {
  std::string bytes(versions[1].header_bytes, '\0');
  const std::size_t count = file.read(bytes.data(), bytes.size());
  std::uint32_t declared = 0;
  std::memcpy(&declared, bytes.data(), sizeof declared);
  const bool is_swapped = declared > std::numeric_limits<std::uint16_t>::max();
  const auto* version = std::ranges::find(versions, is_swapped ? __builtin_bswap32(declared) : declared,
                                          &Version::header_bytes);
  if (version == versions.end()) refuse("{} is not a NIfTI file: it starts with no such header", file.name());
  if (std::cmp_less(count, version->header_bytes))
    refuse("{} is truncated: it ends in its header", file.name());

  Header header;
  constexpr bool is_little = std::endian::native == std::endian::little;
  header.byte_order = is_little == is_swapped ? std::endian::big : std::endian::little;
  for (const auto& [values, places] : fields_of(header)) {
    const auto [offset, dtype] = places[version - versions.begin()];
    std::vector<double> aligned(values.size());
    const ArrayView stored = view_of(aligned, dtype);
    std::memcpy(stored.data, &bytes[offset], stored.bytes());
    if (is_swapped) swap_bytes(stored);
    convert(stored, view_of(values, DType::float64), file.name());
  }
  if (!holds_its_voxels(bytes, *version, header)) {
    refuse(
        "{} lacks the mark of a NIfTI file that holds its own voxels; convert a .hdr and .img pair to .nii",
        file.name());
  }
  if (!(header.vox_offset >= 0 && header.vox_offset < 0x1p53)) {
    refuse("{} has a damaged header: its voxels start at byte {}", file.name(), header.vox_offset);
  }
  // Some programs leave the offset at zero.
  header.vox_offset = std::max<double>(std::floor(header.vox_offset), version->header_bytes + flag_bytes);
  return header;
}

std::string encode_header(Header header) {
  const int index = std::ranges::max(header.dim) > std::numeric_limits<std::int16_t>::max() ? 1 : 0;
  const Version& version = versions[index];
  std::string bytes(version.header_bytes + flag_bytes, '\0');
  header.vox_offset = static_cast<double>(bytes.size());
  std::memcpy(bytes.data(), &version.header_bytes, sizeof version.header_bytes);
  version.magic.copy(&bytes[version.magic_offset], version.magic.size());
  for (const auto& [values, places] : fields_of(header)) {
    std::vector<double> aligned(values.size());
    const ArrayView stored = view_of(aligned, places[index].dtype);
    convert(view_of(values, DType::float64), stored, "a NIfTI header");
    std::memcpy(&bytes[places[index].offset], stored.data, stored.bytes());
  }
  return bytes;
}

}  // namespace kiln::formats::nifti
