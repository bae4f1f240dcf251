#include "formats/tiff/layout.hpp"

#include <fmt/core.h>

#include <bit>
#include <limits>
#include <vector>

namespace kiln::formats::tiff {
namespace {

enum FieldType : std::uint16_t {
  ascii = 2,
  short_number = 3,
  long_number = 4,
  rational = 5,
  long8_number = 16
};

struct Field {
  std::uint16_t tag;
  FieldType type;
  std::uint64_t value;  ///< Or its offset, if it is longer than one.
  std::uint64_t count = 1;
};

template <class T>
void append_number(std::string& bytes, std::uint64_t value) {
  const auto narrow = static_cast<T>(value);
  bytes.append(reinterpret_cast<const char*>(&narrow), sizeof narrow);
}

/// `Offset` has 32 bits in classic TIFF, and 64 in BigTIFF.
template <class Offset>
class TagEncoder {
 public:
  TagEncoder(DType dtype, const Shape& shape)
      : dtype_(dtype),
        pages_(shape.size() == 3 ? shape[0] : 1),
        rows_(shape[shape.size() - 2]),
        columns_(shape.back()) {
    // Without it, a volume of one slice would come back as an image.
    if (shape.size() == 3 && pages_ == 1)
      description_ = fmt::format("{{\"shape\": [1, {}, {}]}}", rows_, columns_) + '\0';
    first_directory_ = round_up(description_offset + std::ssize(description_), 2);
    directory_bytes_ = std::ssize(directory(0));
    first_strip_ = round_up(first_directory_ + pages_ * directory_bytes_, 64);
  }

  [[nodiscard]] bool fits() const {
    return first_strip_ + pages_ * page_bytes() <= std::numeric_limits<Offset>::max();
  }

  [[nodiscard]] std::string encode() const {
    std::string bytes = std::endian::native == std::endian::little ? "II" : "MM";
    append_number<std::uint16_t>(bytes, is_big ? 43 : 42);
    if constexpr (is_big) {
      append_number<std::uint16_t>(bytes, sizeof(Offset));
      append_number<std::uint16_t>(bytes, 0);
    }
    append_number<Offset>(bytes, first_directory_);
    append_number<std::uint64_t>(bytes, one_over_one);
    bytes.append(description_).resize(first_directory_);
    for (std::uint64_t page = 0; page < pages_; ++page) bytes += directory(page);
    bytes.resize(first_strip_);
    return bytes;
  }

 private:
  static constexpr bool is_big = sizeof(Offset) == 8;
  static constexpr std::int64_t header_bytes = 2 * sizeof(Offset);
  /// The baseline demands a resolution, which is one pixel in no unit. It follows the header.
  static constexpr std::uint64_t one_over_one = std::uint64_t{1} << 32 | 1;
  static constexpr std::int64_t description_offset = header_bytes + sizeof one_over_one;

  [[nodiscard]] std::uint64_t page_bytes() const { return rows_ * columns_ * size_of(dtype_); }

  /// In the order of their tags.
  [[nodiscard]] std::vector<Field> fields(std::uint64_t page) const {
    constexpr FieldType offset_type = is_big ? long8_number : long_number;
    constexpr std::uint64_t resolution = is_big ? one_over_one : header_bytes;
    std::vector<Field> all = {{256, long_number, columns_},              // ImageWidth
                              {257, long_number, rows_},                 // ImageLength
                              {258, short_number, 8 * size_of(dtype_)},  // BitsPerSample
                              {259, short_number, 1},                    // Compression: none
                              {262, short_number, 1},  // PhotometricInterpretation: zero is black
                              {270, ascii, description_offset, description_.size()},   // ImageDescription
                              {273, offset_type, first_strip_ + page * page_bytes()},  // StripOffsets
                              {277, short_number, 1},                                  // SamplesPerPixel
                              {278, long_number, rows_},                               // RowsPerStrip
                              {279, offset_type, page_bytes()},                        // StripByteCounts
                              {282, rational, resolution},                             // XResolution
                              {283, rational, resolution},                             // YResolution
                              {296, short_number, 1},                                  // ResolutionUnit: none
                              {339, short_number, sample_format(dtype_)}};             // SampleFormat
    std::erase_if(all, [](const Field& field) { return field.count == 0; });
    return all;
  }

  [[nodiscard]] std::string directory(std::uint64_t page) const {
    const std::vector<Field> all = fields(page);
    std::string bytes;
    append_number<std::conditional_t<is_big, Offset, std::uint16_t>>(bytes, all.size());
    for (const Field& field : all) {
      append_number<std::uint16_t>(bytes, field.tag);
      append_number<std::uint16_t>(bytes, field.type);
      append_number<Offset>(bytes, field.count);
      const std::size_t end = bytes.size() + sizeof(Offset);
      (field.type == short_number  ? append_number<std::uint16_t>
       : field.type == long_number ? append_number<std::uint32_t>
                                   : append_number<Offset>)(bytes, field.value);
      bytes.resize(end);
    }
    append_number<Offset>(bytes, page + 1 < pages_ ? first_directory_ + (page + 1) * directory_bytes_ : 0);
    return bytes;
  }

  DType dtype_;
  std::uint64_t pages_;
  std::uint64_t rows_;
  std::uint64_t columns_;
  std::string description_;
  std::uint64_t first_directory_ = 0;
  std::uint64_t directory_bytes_ = 0;
  std::uint64_t first_strip_ = 0;
};

}  // namespace

std::uint16_t sample_format(DType dtype) {
  enum : std::uint16_t { unsigned_integer = 1, signed_integer = 2, floating = 3, complex_floating = 6 };
  if (is_complex(dtype)) return complex_floating;
  if (is_floating(dtype)) return floating;
  return name_of(dtype).starts_with("int") ? signed_integer : unsigned_integer;
}

std::string encode_tags(DType dtype, const Shape& shape) {
  const TagEncoder<std::uint32_t> classic(dtype, shape);
  return classic.fits() ? classic.encode() : TagEncoder<std::uint64_t>(dtype, shape).encode();
}

}  // namespace kiln::formats::tiff
