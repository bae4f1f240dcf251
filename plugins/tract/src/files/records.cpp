#include "files/records.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <kiln/error.hpp>

#include "formats/convert.hpp"
#include "kiln/parts.hpp"

namespace kiln::tract {

RecordWriter::RecordWriter(const formats::Destination& destination, std::int64_t header_bytes)
    : file_(destination, header_bytes) {}

State RecordWriter::save() const {
  State state;
  state.put("file_bytes", file_.end());
  state.put("records", count_);
  return state;
}

void RecordWriter::restore(const State& state) {
  file_.resume_at(state.get<std::int64_t>("file_bytes"));
  count_ = state.get<std::int64_t>("records");
}

void RecordWriter::append_records(const RaggedView& streamlines, int extra_words,
                                  const RecordEncoder& encode) {
  if (streamlines.lists == 0) return;
  constexpr std::int64_t piece_points = 1 << 15;
  constexpr std::int64_t pieces_at_once = 128;
  const std::span<const std::int64_t> starts(streamlines.offsets, streamlines.lists);
  const auto first_of = [&](std::int64_t piece) {
    return std::ranges::lower_bound(starts, piece * piece_points) - starts.begin();
  };
  const auto words_before = [&](std::int64_t list) {
    return 3 * streamlines.offsets[list] + extra_words * list;
  };
  const float* points = streamlines.as<float>();
  const std::int64_t pieces = streamlines.rows / piece_points + 1;
  for (std::int64_t first = 0; first < pieces; first += pieces_at_once) {
    const std::int64_t count = std::min(pieces_at_once, pieces - first);
    const std::int64_t first_word = words_before(first_of(first));
    const std::int64_t words = words_before(first_of(first + count)) - first_word;
    if (std::ssize(records_) < words) records_.resize(words);
    parallel_for(count, [&](std::int64_t i) {
      const Range lists{first_of(first + i), first_of(first + i + 1)};
      for (std::int64_t list = lists.begin; list < lists.end; ++list) {
        encode({points + 3 * streamlines.offsets[list], points + 3 * streamlines.offsets[list + 1]},
               records_.data() + (words_before(list) - first_word));
      }
    });
    file_.append(std::as_bytes(std::span(records_).first(words)));
  }
  count_ += streamlines.lists;
}

void RecordWriter::close_with(std::string_view header, std::string_view trailer) {
  file_.put(0, header);
  file_.append(trailer);
  file_.close();
}

// Without an early exit, the loop is vectorised.
bool all_finite(std::span<const float> coordinates) {
  int flaws = 0;
  for (const float coordinate : coordinates) flaws |= !std::isfinite(coordinate);
  return flaws == 0;
}

void check_point_count(std::int64_t points, const ByteStream& stream) {
  constexpr std::int64_t most = 10'000'000;
  if (points >= 0 && points <= most) return;
  refuse("{} is damaged: it has a streamline of {} points, where {} are the most that are read",
         stream.name(), points, most);
}

void read_points(ByteStream& stream, const CoordinateType& type, std::int64_t points,
                 std::vector<float>& coordinates) {
  // Memory is taken only for points that have arrived, since a compressed file may claim more than it has.
  constexpr std::int64_t piece_points = 1 << 14;
  for (std::int64_t done = 0; done < points; done += piece_points) {
    const std::int64_t count = std::min(piece_points, points - done);
    const std::size_t bytes = count * type.point_bytes();
    const char* stored = stream.take(bytes);
    coordinates.resize(coordinates.size() + 3 * count);
    float* added = coordinates.data() + coordinates.size() - 3 * count;
    if (type.dtype == DType::float32 && type.order == std::endian::native) {
      std::memcpy(added, stored, bytes);
      continue;
    }
    std::vector<char> aligned(stored, stored + bytes);
    const ArrayView from = whole_view(aligned.data(), type.dtype, {3 * count});
    if (type.order != std::endian::native) formats::swap_bytes(from);
    formats::convert(from, whole_view(added, DType::float32, from.shape), stream.name());
  }
}

}  // namespace kiln::tract
