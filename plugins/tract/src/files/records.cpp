#include "files/records.hpp"

#include <algorithm>
#include <cstring>
#include <memory>

#include "formats/convert.hpp"
#include "kiln/parts.hpp"

namespace kiln::tract {

std::int64_t write_records(const formats::BinaryFile& file, std::int64_t offset,
                           const RaggedView& streamlines, int extra_words, const RecordEncoder& encode) {
  if (streamlines.lists == 0) return offset;
  constexpr std::int64_t piece_points = 1 << 16;  // A piece is still in the cache when it is written.
  constexpr std::int64_t word_bytes = sizeof(float);
  const std::span<const std::int64_t> starts(streamlines.offsets, streamlines.lists);
  const auto first_of = [&](std::size_t piece) {
    return std::ranges::lower_bound(starts, static_cast<std::int64_t>(piece) * piece_points) - starts.begin();
  };
  const auto words_before = [&](std::int64_t list) {
    return 3 * streamlines.offsets[list] + extra_words * list;
  };
  parallel_for(streamlines.rows / piece_points + 1, [&](std::size_t piece) {
    const Range lists{first_of(piece), first_of(piece + 1)};
    const std::int64_t first_word = words_before(lists.begin);
    const std::int64_t words = words_before(lists.end) - first_word;
    const auto records = std::make_unique_for_overwrite<float[]>(words);
    for (std::int64_t list = lists.begin; list < lists.end; ++list) {
      const float* points = streamlines.as<float>();
      encode({points + 3 * streamlines.offsets[list], points + 3 * streamlines.offsets[list + 1]},
             records.get() + (words_before(list) - first_word));
    }
    file.write(offset + first_word * word_bytes, records.get(), words * word_bytes);
  });
  return offset + words_before(streamlines.lists) * word_bytes;
}

void read_points(ByteStream& stream, const CoordinateType& type, std::int64_t points,
                 std::vector<float>& coordinates) {
  if (points == 0) return;
  const std::size_t bytes = points * type.point_bytes();
  const char* stored = stream.take(bytes);
  coordinates.resize(coordinates.size() + 3 * points);
  float* added = coordinates.data() + coordinates.size() - 3 * points;
  if (type.dtype == DType::float32 && type.order == std::endian::native) {
    std::memcpy(added, stored, bytes);
    return;
  }
  std::vector<char> aligned(stored, stored + bytes);
  const ArrayView from = whole_view(aligned.data(), type.dtype, {3 * points});
  if (type.order != std::endian::native) formats::swap_bytes(from);
  formats::convert(from, whole_view(added, DType::float32, from.shape), stream.name());
}

}  // namespace kiln::tract
