#include "formats/npy.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <string_view>
#include <utility>

#include "formats/flat_array.hpp"
#include "formats/header_checks.hpp"
#include "kiln/error.hpp"
#include "kiln/parts.hpp"
#include "kiln/text.hpp"

namespace kiln::formats {
namespace {

constexpr std::string_view magic = "\x93NUMPY";

constexpr std::array<std::pair<std::string_view, DType>, 14> type_codes = {{
    {"b1", DType::boolean},
    {"i1", DType::int8},
    {"u1", DType::uint8},
    {"i2", DType::int16},
    {"u2", DType::uint16},
    {"i4", DType::int32},
    {"u4", DType::uint32},
    {"i8", DType::int64},
    {"u8", DType::uint64},
    {"f2", DType::float16},
    {"f4", DType::float32},
    {"f8", DType::float64},
    {"c8", DType::complex64},
    {"c16", DType::complex128},
}};

/// The Python dictionary that describes the array.
class Header {
 public:
  explicit Header(const BinaryFile& file) : name_(file.name()) {
    if (file.size() < std::ssize(magic) || file.read(0, magic.size()) != magic) {
      refuse("{} is not an NPY file: it does not start as numpy.save starts one", name_);
    }
    const int version = static_cast<unsigned char>(file.read(6, 1)[0]);
    const int minor = static_cast<unsigned char>(file.read(7, 1)[0]);
    if (version < 1 || version > 3 || minor != 0)
      refuse("{} has NPY version {}.{}; 1.0, 2.0 and 3.0 can be read", name_, version, minor);
    const std::string length_bytes = file.read(8, version == 1 ? 2 : 4);
    std::int64_t length = 0;
    for (auto byte = length_bytes.rbegin(); byte != length_bytes.rend(); ++byte) {
      length = length << 8 | static_cast<unsigned char>(*byte);
    }
    if (length > 1 << 20) damaged("length");
    text_ = file.read(8 + std::ssize(length_bytes), length);
    end_ = 8 + std::ssize(length_bytes) + length;
  }

  [[nodiscard]] std::int64_t end() const { return end_; }

  [[nodiscard]] std::pair<DType, std::endian> type() const {
    constexpr std::size_t longest_code = 32;
    const std::string_view rest = after("descr");
    if (rest.starts_with('[')) refuse("{} holds a structured array; save one field of it", name_);
    const std::size_t close = rest.find_first_of("'\"", 1);
    if (close > longest_code || rest[0] != rest[close]) damaged("descr");
    const std::string_view descr = rest.substr(1, close - 1);
    const std::string_view code = descr.substr(descr.find_first_of("<>|=") == 0 ? 1 : 0);
    const std::endian order = descr.starts_with('>')   ? std::endian::big
                              : descr.starts_with('<') ? std::endian::little
                                                       : std::endian::native;
    for (const auto& [known, dtype] : type_codes) {
      if (known == code) return {dtype, order};
    }
    if (code == "f12" || code == "f16" || code == "c24" || code == "c32") {
      refuse("{} holds long doubles ('{}'), whose layout depends on the machine; save it as {}", name_, descr,
             code[0] == 'f' ? "float64" : "complex128");
    }
    refuse("{} holds {} ('{}'), not numbers", name_, code.starts_with('O') ? "Python objects" : "other data",
           descr);
  }

  [[nodiscard]] bool fortran_order() const {
    const std::string_view rest = after("fortran_order");
    if (!rest.starts_with("True") && !rest.starts_with("False")) damaged("fortran_order");
    return rest.starts_with("True");
  }

  [[nodiscard]] Shape shape() const {
    std::string_view rest = after("shape");
    if (!rest.starts_with('(') || rest.find(')') == std::string_view::npos) damaged("shape");
    rest = trim(rest.substr(1, rest.find(')') - 1));
    Shape sizes;
    while (!rest.empty()) {
      const std::size_t comma = std::min(rest.find(','), rest.size());
      std::string_view word = trim(rest.substr(0, comma));
      if (word.ends_with('L')) word.remove_suffix(1);  // Python 2's long integers.
      const auto size = parse_int(word);
      if (!size || *size < 0) damaged("shape");
      sizes.push_back(*size);
      rest.remove_prefix(std::min(comma + 1, rest.size()));
    }
    check_shape(name_, sizes);
    return sizes;
  }

 private:
  /// The text from the value of `key` on.
  [[nodiscard]] std::string_view after(std::string_view key) const {
    const std::size_t colon = text_.find(':', text_.find(key));
    if (colon == std::string::npos) damaged(key);
    return trim(std::string_view(text_).substr(colon + 1));
  }

  [[noreturn]] void damaged(std::string_view key) const {
    refuse("{} has a damaged NPY header: its '{}' cannot be read", name_, key);
  }

  std::string name_;
  std::string text_;
  std::int64_t end_ = 0;
};

Shape reversed(const Shape& shape) { return {shape.rbegin(), shape.rend()}; }

/// An array in Fortran order, which is its transpose in C order.
class TransposedReader : public ArrayReader {
 public:
  explicit TransposedReader(std::unique_ptr<ArrayReader> stored)
      : ArrayReader(stored->name(), ArraySpec::of(stored->spec().dtype, reversed(stored->spec().shape())),
                    {fastest_run(stored->spec())}),
        stored_(std::move(stored)) {
    add_files(stored_->files());
  }

  [[nodiscard]] std::vector<StreamAxis> stream_axes() const override {
    std::vector<StreamAxis> axes = stored_->stream_axes();
    for (StreamAxis& entry : axes) entry.axis = spec().rank() - 1 - entry.axis;
    return axes;
  }

 private:
  /// Pieces keep this much of the first axis together, since its elements are neighbours in the file.
  static std::int64_t fastest_run(const ArraySpec& stored) {
    return std::max<std::int64_t>(stored.axes.back().size, 1);
  }

  void read_piece(const ArrayView& piece) const override {
    const ArrayView transpose{piece.data, piece.dtype, reversed(piece.shape), reversed(piece.offset)};
    const std::vector<ArrayView> tiles = cut_into_pieces(transpose, Shape(piece.shape.size(), 1));
    parallel_for(tiles.size(), [&](std::size_t i) {
      ArrayView tile = tiles[i];
      const auto buffer = std::make_unique_for_overwrite<std::byte[]>(tile.bytes());
      tile.data = buffer.get();
      stored_->read(tile);
      scatter(tile, piece);
    });
  }

  /// Copies `tile`, a part of the transpose, to its place in `piece`.
  static void scatter(const ArrayView& tile, const ArrayView& piece) {
    const std::size_t element = size_of(tile.dtype);
    const std::size_t rank = tile.shape.size();
    Shape strides(rank);
    auto* target = piece.as<std::byte>();
    auto stride = static_cast<std::int64_t>(element);
    for (std::size_t i = 0; i < rank; ++i) {
      strides[i] = stride;
      target += (tile.offset[i] - piece.offset[rank - 1 - i]) * stride;
      stride *= piece.shape[rank - 1 - i];
    }
    Shape index(rank, 0);
    const auto* end = tile.as<std::byte>() + tile.bytes();
    for (const auto* source = tile.as<std::byte>(); source != end; source += element) {
      std::memcpy(target, source, element);
      for (std::size_t i = rank; i-- > 0;) {
        target += strides[i];
        if (++index[i] < tile.shape[i]) break;
        target -= std::exchange(index[i], 0) * strides[i];
      }
    }
  }

  std::unique_ptr<ArrayReader> stored_;
};

std::string header_for(const ArraySpec& spec) {
  std::vector<std::string> sizes;
  sizes.reserve(spec.axes.size());
  for (const Axis& axis : spec.axes) sizes.push_back(std::to_string(axis.size));
  const char order = size_of(spec.dtype) == 1 ? '|' : std::endian::native == std::endian::little ? '<' : '>';
  const auto* code =
      std::ranges::find(type_codes, spec.dtype, [](const auto& entry) { return entry.second; });
  std::string text = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}", order,
                                 code->first, join(sizes), sizes.size() == 1 ? "," : "");
  constexpr std::int64_t prefix = 10;
  text.resize(round_up(prefix + std::ssize(text) + 1, 64) - prefix, ' ');
  text.back() = '\n';
  const std::string version_and_length = {1, 0, static_cast<char>(text.size() & 0xff),
                                          static_cast<char>(text.size() >> 8)};
  return std::string(magic) + version_and_length + text;
}

}  // namespace

std::unique_ptr<ArrayReader> open_npy(const std::filesystem::path& path) {
  auto file = std::make_unique<BinaryFile>(path);
  const Header header(*file);
  const auto [dtype, byte_order] = header.type();
  const Shape shape = header.shape();
  // numpy.save may put several arrays in one file, of which numpy.load gives the first.
  const std::int64_t end = header.end() + static_cast<std::int64_t>(ArraySpec::of(dtype, shape).bytes());
  if (end < file->size() && file->read(end, std::min(file->size() - end, std::ssize(magic))) != magic) {
    refuse("{} is damaged: it has {} bytes, but its header describes {}", file->name(), file->size(), end);
  }
  const bool is_transposed = header.fortran_order() && shape.size() > 1;
  auto stored = std::make_unique<FlatReader>(path.string(),
                                             ArraySpec::of(dtype, is_transposed ? reversed(shape) : shape),
                                             std::move(file), header.end(), byte_order);
  if (is_transposed) return std::make_unique<TransposedReader>(std::move(stored));
  return stored;
}

WritePlan plan_npy(const std::filesystem::path& path, const ArraySpec& spec) {
  return {FlatWriter::stream_axes(spec.rank()), [path, spec](const auto& staged, Opening opening) {
            return std::make_unique<FlatWriter>(Destination{staged, path}, spec, header_for(spec), opening);
          }};
}

}  // namespace kiln::formats
