// What the formats share in moving points between memory and files.
#pragma once

#include <bit>
#include <cstdint>
#include <functional>
#include <kiln/array.hpp>
#include <span>
#include <vector>

#include "files/byte_stream.hpp"
#include "formats/binary_file.hpp"

namespace kiln::tract {

constexpr std::int64_t point_bytes = 3 * sizeof(float);

/// Fills a streamline's record from its coordinates.
using RecordEncoder = std::function<void(std::span<const float> coordinates, float* record)>;

/// Writes, from `offset` on, a record for each streamline that has `extra_words` 32-bit words beside its
/// coordinates. Threads share the work. Returns the offset after the last.
std::int64_t write_records(const formats::BinaryFile& file, std::int64_t offset,
                           const RaggedView& streamlines, int extra_words, const RecordEncoder& encode);

/// How a file stores coordinates.
struct CoordinateType {
  DType dtype = DType::float32;  ///< One of the three real floating types.
  std::endian order = std::endian::little;

  [[nodiscard]] std::int64_t point_bytes() const { return 3 * static_cast<std::int64_t>(size_of(dtype)); }
};

/// Appends the coordinates of the stream's next points.
void read_points(ByteStream& stream, const CoordinateType& type, std::int64_t points,
                 std::vector<float>& coordinates);

}  // namespace kiln::tract
