#include <map>
#include <utility>

#include "common/axes.hpp"
#include "formats/hdf5.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"
#include "read/angles.hpp"
#include "read/frames.hpp"
#include "read/layout.hpp"
#include "read/read.hpp"

namespace kiln::tomo {
namespace {

using formats::Hdf5File;
using Indices = std::vector<std::int64_t>;

/// NXtomo's image keys.
enum Key { alignment = -1, projection = 0, flat = 1, dark = 2, invalid = 3 };

std::string unit_of(const Hdf5File& file, const std::string& path) {
  return file.attribute(path, "units").value_or(file.attribute(path, "unit").value_or(""));
}

class Scan {
 public:
  explicit Scan(Step& step)
      : step_(step),
        file_(step.path("path")),
        layout_(find_layout(file_, step)),
        data_(file_.open(layout_.data)) {
    check_frames(*data_, 3, "(frame, row, column)");
    if (const auto axes = file_.attribute(layout_.data, "axes"); axes && axes->starts_with("y:")) {
      refuse("{} has the axes {}, but frames must come first", data_->name(), *axes);
    }
    rows_ = rows_from_params(step, *data_);
    sort_frames();
    row_ = detector_axis("row", rows_.size(), layout_.pixel_height);
    column_ = detector_axis("column", data_->spec().axes[column_axis].size, layout_.pixel_width);
  }

  FramePort projections() {
    return {"projections",
            {data_->spec().dtype, {make_angle_axis(step_, projection_angles()), row_, column_}},
            select_frames(data_, frames_[projection], rows_)};
  }
  FramePort flats() { return references("flats", layout_.flats, frames_[flat], 1); }
  FramePort darks() { return references("darks", layout_.darks, frames_[dark], 0); }

 private:
  [[nodiscard]] std::int64_t frame_count() const { return data_->spec().axes[frame_axis].size; }

  /// With no such dataset, every frame is a projection.
  [[nodiscard]] std::vector<Key> read_keys(const std::string& path) const {
    std::vector<Key> keys(frame_count(), projection);
    if (path.empty()) return keys;
    const auto dataset = file_.open(path);
    if (dataset->spec().elements() != frame_count()) {
      refuse("{} has {} keys, but {} has {} frames", dataset->name(), dataset->spec().elements(),
             data_->name(), frame_count());
    }
    const std::vector<double> values = dataset->read_numbers();
    for (std::size_t i = 0; i < values.size(); ++i) {
      const double key = values[i];
      if (!(key >= double{alignment} && key <= double{invalid}) || key != static_cast<int>(key)) {
        refuse(
            "{} gives frame {} the key {}; expected 0 (projection), 1 (flat), 2 (dark), 3 (invalid) or -1 "
            "(alignment)",
            dataset->name(), i, key);
      }
      keys[i] = static_cast<Key>(static_cast<int>(key));
    }
    return keys;
  }

  void sort_frames() {
    const std::vector<Key> keys =
        read_keys(layout_.image_key.empty() ? layout_.image_key_control : layout_.image_key);
    const std::vector<Key> controls = read_keys(layout_.image_key_control);
    for (std::int64_t i = 0; i < frame_count(); ++i)
      frames_[controls[i] == alignment ? alignment : keys[i]].push_back(i);
    if (frames_[projection].empty())
      refuse("the image key marks no frame of {} as a projection", data_->name());
  }

  [[nodiscard]] SourceAngles stored_angles() const {
    if (layout_.angles.empty()) {
      refuse("{} holds no angles; set `angles_path`, `angles` or `angle_range`", file_.name());
    }
    const auto dataset = file_.open(layout_.angles);
    return {dataset->read_numbers(), dataset->name(), unit_of(file_, layout_.angles)};
  }

  SourceAngles projection_angles() {
    const Indices& projections = frames_[projection];
    const std::optional<SourceAngles> given = angles_from_params(step_, std::ssize(projections));
    SourceAngles angles = given ? *given : stored_angles();
    if (angles.values.size() == projections.size()) return angles;
    if (std::ssize(angles.values) != frame_count()) {
      refuse("{} has {} angles, but {} has {} projections{}", angles.source, angles.values.size(),
             data_->name(), projections.size(),
             std::ssize(projections) == frame_count() ? "" : fmt::format(" among {} frames", frame_count()));
    }
    for (std::size_t i = 0; i < projections.size(); ++i) angles.values[i] = angles.values[projections[i]];
    angles.values.resize(projections.size());
    return angles;
  }

  /// In metres, unless the file's unit is missing or unknown.
  [[nodiscard]] Axis detector_axis(const char* name, std::int64_t size, const std::string& path) const {
    static const std::map<std::string, double> metres = {
        {"m", 1},         {"meter", 1},      {"metre", 1},         {"cm", 1e-2},
        {"mm", 1e-3},     {"um", 1e-6},      {"\u00b5m", 1e-6},    {"\u03bcm", 1e-6},
        {"micron", 1e-6}, {"microns", 1e-6}, {"micrometer", 1e-6}, {"nm", 1e-9}};
    if (const Value& given = step_.param("pixel_size"); !given.is_null()) {
      if (!(given.as_number() > 0)) step_.refuse_param("pixel_size", "the size of a pixel must be positive");
      return {name, size, given.as_number(), "m"};
    }
    const double stored = path.empty() ? 0 : file_.number(path).value_or(0);
    if (stored <= 0) return {name, size};
    const auto unit = metres.find(to_lower(unit_of(file_, path)));
    return unit == metres.end() ? Axis{name, size, stored} : Axis{name, size, stored * unit->second, "m"};
  }

  /// Null if there are none.
  [[nodiscard]] Frames find_references(const std::string& path, const Indices& keyed) const {
    if (path.empty()) return keyed.empty() ? nullptr : select_frames(data_, keyed, rows_);
    const Frames array = file_.open(path);
    if (array->spec().elements() == 0) return nullptr;
    check_frames(*array, 2, "(frame, row, column) or (row, column)");
    const Frames stack = as_stack(array, frame_axis);
    const Shape shape = stack->spec().shape();
    const Shape expected = data_->spec().shape();
    if (shape[row_axis] != expected[row_axis] || shape[column_axis] != expected[column_axis]) {
      refuse("{} has frames of {} x {} pixels, but {} has {} x {}", array->name(), shape[row_axis],
             shape[column_axis], data_->name(), expected[row_axis], expected[column_axis]);
    }
    return select_frames(stack, all_frames(shape[frame_axis]), rows_);
  }

  FramePort references(const std::string& port, const std::string& path, const Indices& keyed,
                       std::uint8_t stand_in) {
    if (const Frames frames = find_references(path, keyed)) {
      return {port,
              {frames->spec().dtype, {{"frame", frames->spec().axes[frame_axis].size}, row_, column_}},
              frames};
    }
    step_.warn(
        fmt::format("{0} has no {1}, so they are taken to be {2}; set `{1}_path` if they are elsewhere in it",
                    file_.name(), port, stand_in));
    return {port,
            {data_->spec().dtype, {{"frame", 1}, row_, column_}},
            constant_frame(stand_in, row_.size, column_.size)};
  }

  Step& step_;
  Hdf5File file_;
  ScanLayout layout_;
  Frames data_;
  Range rows_;
  Axis row_;
  Axis column_;
  std::map<Key, Indices> frames_;
};

}  // namespace

Plan plan_read(Step& step) {
  Scan scan(step);
  std::vector<FramePort> ports = {scan.projections(), scan.flats(), scan.darks()};
  Value::Map counts;
  for (const FramePort& port : ports) counts.emplace_back(port.name, port.spec.axes[frame_axis].size);
  return plan_frames(std::move(ports), std::move(counts));
}

}  // namespace kiln::tomo
