#include "files/records.hpp"

#include <algorithm>
#include <cstring>
#include <memory>

#include "formats/convert.hpp"
#include "formats/staging.hpp"
#include "kiln/parts.hpp"

namespace kiln::tract {

RecordWriter::RecordWriter(const formats::Destination& destination, std::int64_t header_bytes)
    : file_(destination), end_(header_bytes) {}

State RecordWriter::save() const {
  State state;
  state.put("end", end_);
  state.put("count", count_);
  return state;
}

void RecordWriter::restore(const State& state) {
  end_ = state.get<std::int64_t>("end");
  count_ = state.get<std::int64_t>("count");
  // The header is written last, so a file without records may be empty.
  formats::cut_back(file_, count_ > 0 ? end_ : 0);
}

void RecordWriter::append_records(const RaggedView& streamlines, int extra_words,
                                  const RecordEncoder& encode) {
  if (streamlines.lists == 0) return;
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
    file_.write(end_ + first_word * word_bytes, records.get(), words * word_bytes);
  });
  end_ += words_before(streamlines.lists) * word_bytes;
  count_ += streamlines.lists;
}

void RecordWriter::close_with(std::string_view header, std::string_view trailer) {
  file_.write(0, header.data(), header.size());
  formats::cut_back(file_, end_);
  file_.write(end_, trailer.data(), trailer.size());
  file_.close();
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
