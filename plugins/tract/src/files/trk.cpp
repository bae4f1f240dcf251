// TrackVis's TRK: a binary header, then each streamline as a count and its points. Points are millimetres
// along the grid's axes, from the outer corner of its first voxel.
#include <algorithm>
#include <cstring>
#include <kiln/error.hpp>
#include <kiln/text.hpp>

#include "common/voxel_order.hpp"
#include "files/bytes.hpp"
#include "files/records.hpp"
#include "files/tractogram.hpp"

namespace kiln::tract {
namespace trk {
namespace {

// Where the header's fields start.
constexpr int shape_at = 6;
constexpr int voxel_size_at = 12;
constexpr int scalars_at = 36;
constexpr int properties_at = 238;
constexpr int affine_at = 440;
constexpr int voxel_order_at = 948;
constexpr int count_at = 988;
constexpr int version_at = 992;
constexpr int header_size_at = 996;
constexpr int header_size = 1000;

constexpr std::string_view signature = "TRACK";

Affine stored_to_voxels(const Vector& voxel_size) {
  Affine map;
  for (int axis = 0; axis < 3; ++axis) {
    map.rows[4 * axis + axis] = 1 / voxel_size[axis];
    map.rows[4 * axis + 3] = -0.5;
  }
  return map;
}

/// `to` may be where the coordinates are.
void transform(const Affine& map, std::span<const float> coordinates, float* to) {
  const std::array<double, 16> m = map.rows;
  for (std::size_t i = 0; i < coordinates.size(); i += 3) {
    const double x = coordinates[i];
    const double y = coordinates[i + 1];
    const double z = coordinates[i + 2];
    to[i] = static_cast<float>(m[0] * x + m[1] * y + m[2] * z + m[3]);
    to[i + 1] = static_cast<float>(m[4] * x + m[5] * y + m[6] * z + m[7]);
    to[i + 2] = static_cast<float>(m[8] * x + m[9] * y + m[10] * z + m[11]);
  }
}

class Writer : public RecordWriter {
 public:
  Writer(const formats::Destination& destination, const Grid& grid)
      : RecordWriter(destination, header_size), grid_(grid), voxel_size_(grid.voxel_size()) {
    // Readers undo the mapping with the header's single-precision numbers.
    for (double& entry : grid_.to_world.rows) entry = static_cast<float>(entry);
    for (double& size : voxel_size_) size = static_cast<float>(size);
  }

  void append(const RaggedView& streamlines) override {
    const Affine to_stored = (grid_.to_world * stored_to_voxels(voxel_size_)).inverse();
    append_records(streamlines, 1, [&](std::span<const float> coordinates, float* record) {
      const auto points = static_cast<std::int32_t>(coordinates.size() / 3);
      std::memcpy(record, &points, sizeof(points));
      transform(to_stored, coordinates, record + 1);
    });
  }

  void close() override {
    std::string header(signature);
    header.resize(shape_at);
    for (const std::int64_t size : grid_.shape) append_as<std::int16_t>(header, size);
    for (const double size : voxel_size_) append_as<float>(header, size);
    header.resize(affine_at);
    for (const double entry : grid_.to_world.rows) append_as<float>(header, entry);
    header.resize(voxel_order_at);
    header += voxel_order_of(grid_.to_world);
    header.resize(count_at);
    // A count of zero tells readers to go on to the end of the file.
    append_as<std::int32_t>(header, count() > INT32_MAX ? 0 : count(), /*version*/ 2, header_size);
    close_with(header);
  }

 private:
  Grid grid_;
  Vector voxel_size_;
};

class Header {
 public:
  explicit Header(const formats::BinaryFile& file) : name_(file.name()), bytes_(file.read(0, header_size)) {
    if (field<std::int32_t>(header_size_at) != header_size) order_ = std::endian::big;
    if (!bytes_.starts_with(signature) || field<std::int32_t>(header_size_at) != header_size) {
      refuse("{} is not a TRK file", name_);
    }
    if (version() < 1 || version() > 3) refuse("{} is of TRK version {}; 1 to 3 are read", name_, version());
    if (count() < 0 || scalars() < 0 || properties() < 0)
      refuse("{} has a negative count in its header", name_);
  }

  [[nodiscard]] std::endian order() const { return order_; }
  [[nodiscard]] std::int64_t count() const { return field<std::int32_t>(count_at); }
  /// The values that follow each point, and each streamline.
  [[nodiscard]] std::int64_t scalars() const { return field<std::int16_t>(scalars_at); }
  [[nodiscard]] std::int64_t properties() const { return field<std::int16_t>(properties_at); }

  [[nodiscard]] Grid grid(const std::optional<Grid>& reference) const {
    Grid grid;
    for (int axis = 0; axis < 3; ++axis) grid.shape[axis] = field<std::int16_t>(shape_at, axis);
    for (int i = 0; i < 16; ++i) grid.to_world.rows[i] = field<float>(affine_at, i);
    if (version() > 1 && grid.to_world.rows[15] != 0) return checked_grid(grid, name_);
    if (!reference || reference->shape != grid.shape) {
      refuse("{} does not say where its grid of {} x {} x {} lies; connect an image on it to `reference`",
             name_, grid.shape[0], grid.shape[1], grid.shape[2]);
    }
    return *reference;
  }

  [[nodiscard]] Affine stored_to_world(const Grid& grid) const {
    Vector voxel_size{};
    for (int axis = 0; axis < 3; ++axis) {
      voxel_size[axis] = field<float>(voxel_size_at, axis);
      if (!std::isnormal(voxel_size[axis])) refuse("{} has a voxel size of {}", name_, voxel_size[axis]);
    }
    const std::string letters = to_upper({&bytes_[voxel_order_at], strnlen(&bytes_[voxel_order_at], 3)});
    const std::optional<Affine> turn =
        reorient(letters.empty() ? "LPS" : letters, grid);  // TrackVis's default.
    if (!turn) refuse("{} has a voxel order that does not name three axes, as LPS does", name_);
    return grid.to_world * *turn * stored_to_voxels(voxel_size);
  }

 private:
  template <class T>
  [[nodiscard]] T field(int start, int index = 0) const {
    return number_at<T>(&bytes_[start + index * sizeof(T)], order_);
  }
  [[nodiscard]] int version() const { return field<std::int32_t>(version_at); }

  std::string name_;
  std::string bytes_;
  std::endian order_ = std::endian::little;
};

class Reader : public TractogramReader {
 public:
  Reader(const std::shared_ptr<const formats::BinaryFile>& file, const std::optional<Grid>& reference)
      : TractogramReader(file->name()),
        header_(*file),
        grid_(header_.grid(reference)),
        to_world_(header_.stored_to_world(grid_)),
        stream_(FilePart::from(file, header_size)),
        most_points_(stream_.remaining() / (point_bytes + header_.scalars() * value_bytes)) {}

  [[nodiscard]] TractogramHeader header() const override {
    return {grid_, header_.count() > 0 ? std::optional(header_.count()) : std::nullopt, most_points_,
            header_.scalars() + header_.properties() > 0};
  }

 private:
  bool decode_next(std::vector<float>& coordinates) override {
    if (stream_.remaining() == 0) return false;
    const std::int64_t points = number_at<std::int32_t>(stream_.take(sizeof(std::int32_t)), header_.order());
    check_point_count(points, stream_);
    const std::size_t before = coordinates.size();
    const std::int64_t run = header_.scalars() > 0 ? 1 : points;
    for (std::int64_t done = 0; done < points; done += run) {
      read_points(stream_, {DType::float32, header_.order()}, run, coordinates);
      stream_.take(header_.scalars() * value_bytes);
    }
    stream_.take(header_.properties() * value_bytes);
    transform(to_world_, std::span(coordinates).subspan(before), coordinates.data() + before);
    return true;
  }

  static constexpr std::int64_t value_bytes = sizeof(float);

  Header header_;
  Grid grid_;
  Affine to_world_;
  ByteStream stream_;
  std::int64_t most_points_;
};

}  // namespace
}  // namespace trk

std::unique_ptr<TractogramWriter> create_trk(const formats::Destination& destination, const Grid& grid) {
  return std::make_unique<trk::Writer>(destination, grid);
}

std::unique_ptr<TractogramReader> open_trk(const std::filesystem::path& path,
                                           const std::optional<Grid>& reference) {
  return std::make_unique<trk::Reader>(std::make_shared<const formats::BinaryFile>(path), reference);
}

}  // namespace kiln::tract
