// What the formats share in moving points between memory and files.
#pragma once

#include <bit>
#include <cstdint>
#include <functional>
#include <kiln/array.hpp>
#include <span>
#include <string_view>
#include <vector>

#include "files/byte_stream.hpp"
#include "files/growing_file.hpp"
#include "files/tractogram.hpp"

namespace kiln::tract {

constexpr std::int64_t point_bytes = 3 * sizeof(float);

/// Fills a streamline's record from its coordinates.
using RecordEncoder = std::function<void(std::span<const float> coordinates, float* record)>;

/// Writes a header, and after it a record for each streamline.
class RecordWriter : public TractogramWriter {
 public:
  [[nodiscard]] State save() const final;
  void restore(const State& state) final;

 protected:
  RecordWriter(const formats::Destination& destination, std::int64_t header_bytes);

  /// Each record has `extra_words` 32-bit words beside its coordinates. Threads share the work.
  void append_records(const RaggedView& streamlines, int extra_words, const RecordEncoder& encode);
  void close_with(std::string_view header, std::string_view trailer = {});
  [[nodiscard]] std::int64_t count() const { return count_; }

 private:
  GrowingFile file_;
  std::vector<float> records_;
  std::int64_t count_ = 0;
};

/// How a file stores coordinates.
struct CoordinateType {
  DType dtype = DType::float32;  ///< One of the three real floating types.
  std::endian order = std::endian::little;

  [[nodiscard]] std::int64_t point_bytes() const { return 3 * static_cast<std::int64_t>(size_of(dtype)); }
};

bool all_finite(std::span<const float> coordinates);

/// Refuses a count of points that is negative, or beyond any real streamline's.
void check_point_count(std::int64_t points, const ByteStream& stream);

/// Appends the coordinates of the stream's next points.
void read_points(ByteStream& stream, const CoordinateType& type, std::int64_t points,
                 std::vector<float>& coordinates);

}  // namespace kiln::tract
