// MRtrix's TCK: a text header, then points in world coordinates. A point of NaNs ends a streamline, and one
// of infinities the file.
#include <algorithm>
#include <cmath>
#include <kiln/error.hpp>
#include <kiln/text.hpp>
#include <map>
#include <utility>

#include "files/bytes.hpp"
#include "files/records.hpp"
#include "files/tractogram.hpp"

namespace kiln::tract {
namespace tck {
namespace {

constexpr std::string_view first_line = "mrtrix tracks";

class Writer : public RecordWriter {
 public:
  explicit Writer(const formats::Destination& destination)
      : RecordWriter(destination, header_bytes), name_(destination.shown.string()) {}

  void append(const RaggedView& streamlines) override {
    append_records(streamlines, 3, [&](std::span<const float> coordinates, float* record) {
      if (!all_finite(coordinates))
        refuse("cannot write {}: a coordinate is not finite, which in TCK marks an end", name_);
      std::fill_n(std::ranges::copy(coordinates, record).out, 3, NAN);
    });
  }

  void close() override {
    std::string header = fmt::format("{}\ncount: {:010}\ndatatype: Float32LE\nfile: . {}\nEND\n", first_line,
                                     count(), header_bytes);
    header.resize(header_bytes);
    std::string last;
    append_as<float>(last, INFINITY, INFINITY, INFINITY);
    close_with(header, last);
  }

 private:
  static constexpr std::int64_t header_bytes = 96;  // Enough for any count.

  std::string name_;
};

struct Layout {
  FilePart data;
  CoordinateType type;
  std::optional<std::int64_t> count;
};

std::string_view next_line(ByteStream& stream) {
  constexpr std::size_t longest = 1 << 24;
  for (std::size_t searched = 0; std::cmp_less(searched, stream.remaining()) && searched < longest;) {
    const std::string_view ahead = stream.peek(searched + 1);
    const std::size_t end = ahead.find('\n', searched);
    if (end != std::string_view::npos) return trim({stream.take(end + 1), end});
    searched = ahead.size();
  }
  refuse("{} is truncated or damaged: its header has no line END", stream.name());
}

CoordinateType parse_type(const std::string& text, const std::string& file) {
  const std::map<std::string, CoordinateType> types = {{"float32le", {DType::float32, std::endian::little}},
                                                       {"float32be", {DType::float32, std::endian::big}},
                                                       {"float64le", {DType::float64, std::endian::little}},
                                                       {"float64be", {DType::float64, std::endian::big}}};
  const auto found = types.find(to_lower(text));
  if (found == types.end()) {
    refuse("{} has the datatype '{}'; expected Float32LE, Float32BE, Float64LE or Float64BE", file,
           excerpt(text));
  }
  return found->second;
}

Layout read_layout(const std::filesystem::path& path) {
  const auto file = std::make_shared<const formats::BinaryFile>(path);
  ByteStream stream(FilePart::from(file, 0));
  if (file->size() < std::ssize(first_line) || !stream.peek(first_line.size()).starts_with(first_line)) {
    refuse("{} is not a TCK file: it does not start with '{}'", file->name(), first_line);
  }
  std::map<std::string, std::string> fields = {{"file", ""}, {"count", ""}, {"datatype", ""}};
  for (std::string_view line = next_line(stream); line != "END"; line = next_line(stream)) {
    const std::size_t colon = line.find(':');
    const auto field = fields.find(to_lower(trim(line.substr(0, colon))));
    if (colon != std::string_view::npos && field != fields.end())
      field->second = trim(line.substr(colon + 1));
  }
  const std::string& place = fields["file"];
  const std::int64_t offset = place.starts_with('.') ? parse_int(trim(place.substr(1))).value_or(0) : 0;
  if (offset < file->size() - stream.remaining()) {
    refuse("{} has 'file: {}' in its header; expected a dot and the offset of the points", file->name(),
           excerpt(place));
  }
  const std::optional<std::int64_t> count = parse_int(fields["count"]);
  if (!count && !fields["count"].empty())
    refuse("{} has the count '{}'", file->name(), excerpt(fields["count"]));
  return {FilePart::from(file, offset), parse_type(fields["datatype"], file->name()), count};
}

class Reader : public TractogramReader {
 public:
  explicit Reader(const Layout& layout)
      : TractogramReader(layout.data.name), layout_(layout), stream_(layout.data) {
    const FilePart& data = layout.data;
    if (data.size == 0 || data.size % stride_ != 0 ||
        !std::isinf(coordinate_at(data.file->read(data.file->size() - stride_, stride_).data(), 0))) {
      refuse("{} is truncated: it does not end with the mark that closes a TCK file", data.name);
    }
  }

  [[nodiscard]] TractogramHeader header() const override {
    return {.streamlines = layout_.count, .most_points = layout_.data.size / stride_};
  }

 private:
  bool decode_next(std::vector<float>& coordinates) override {
    if (stream_.remaining() <= stride_) return false;
    for (std::int64_t total = 0;;) {
      const std::string_view ahead = stream_.peek(stride_);
      const std::int64_t available = std::ssize(ahead) / stride_;
      std::int64_t points = 0;
      while (points < available && std::isfinite(coordinate_at(&ahead[points * stride_], 0))) ++points;
      check_point_count(total += points, stream_);
      read_points(stream_, layout_.type, points, coordinates);
      if (points < available) break;
    }
    const char* mark = stream_.take(stride_);
    for (int axis = 0; axis < 3; ++axis) {
      if (std::isnan(coordinate_at(mark, axis))) continue;
      refuse(
          "{} is damaged: streamline {} has a coordinate that is not finite, and no mark of three NaNs there",
          name(), streamlines_read() + 1);
    }
    return true;
  }

  [[nodiscard]] double coordinate_at(const char* point, int axis) const {
    const auto [dtype, order] = layout_.type;
    return dtype == DType::float32 ? number_at<float>(point + axis * sizeof(float), order)
                                   : number_at<double>(point + axis * sizeof(double), order);
  }

  Layout layout_;
  std::int64_t stride_ = layout_.type.point_bytes();
  ByteStream stream_;
};

}  // namespace
}  // namespace tck

std::unique_ptr<TractogramWriter> create_tck(const formats::Destination& destination) {
  return std::make_unique<tck::Writer>(destination);
}

std::unique_ptr<TractogramReader> open_tck(const std::filesystem::path& path) {
  return std::make_unique<tck::Reader>(tck::read_layout(path));
}

}  // namespace kiln::tract
