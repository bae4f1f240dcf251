#include <filesystem>
#include <utility>

#include "common/axes.hpp"
#include "common/beam.hpp"
#include "common/region.hpp"
#include "formats/array_files.hpp"
#include "kiln/error.hpp"
#include "read/exclusion.hpp"
#include "read/mean_frame.hpp"
#include "read/read.hpp"
#include "read/source.hpp"

namespace kiln::tomo {
namespace {

template <class T>
std::vector<T> picked(const std::vector<T>& values, const Indices& indices) {
  std::vector<T> chosen;
  chosen.reserve(indices.size());
  for (const std::int64_t index : indices) chosen.push_back(values[index]);
  return chosen;
}

ScanSource open_scan(Step& step) {
  const std::filesystem::path path = step.path("path");
  const bool is_tiff = is_directory(path) || formats::format_of(path) == formats::Format::tiff ||
                       path.filename().string().ends_with('*');
  return is_tiff ? open_tiff_scan(step) : open_hdf5_scan(step);
}

/// Chooses the frames and pixels that the step's parameters ask for.
class Scan {
 public:
  explicit Scan(Step& step)
      : step_(step), source_(open_scan(step)), region_(region_from_params(step, *source_.projections.stack)) {
    const std::int64_t group = step.param("group_rows").as_int();
    const std::int64_t groups = whole_bins(step, "group_rows", group, region_.rows.size(), "rows");
    region_.rows.end = region_.rows.begin + groups * group;
    frame_axes_ = {detector_axis("row", groups, source_.instrument.pixel_height),
                   detector_axis("column", region_.columns.size(), source_.instrument.pixel_width)};
    if (group == 1) return;
    frame_axes_.insert(frame_axes_.begin() + 1,
                       {"row_in_group", group, frame_axes_[0].spacing, frame_axes_[0].unit});
    if (auto& spacing = frame_axes_[0].spacing) *spacing *= static_cast<double>(group);
  }

  Plan plan() {
    std::vector<FramePort> ports = {projections(), references("flats", source_.flats, 1),
                                    references("darks", source_.darks, 0)};
    const auto note = [&](const char* name, const char* attribute, std::optional<double> value) {
      if (!value) return;
      values_.emplace_back(name, *value);
      ports[0].spec.attributes.emplace_back(attribute, *value);
    };
    note("energy", energy_attribute, source_.instrument.energy_kev);
    note("distance", distance_attribute, source_.instrument.distance_m);
    if (const Axis& columns = frame_axes_.back(); columns.spacing && columns.unit == "m")
      values_.emplace_back("pixel_size", *columns.spacing);
    return plan_frames(std::move(ports), values_);
  }

 private:
  [[nodiscard]] Axis detector_axis(const char* name, std::int64_t size, const Length& stored) const {
    const Value& given = step_.param("pixel_size");
    if (given.is_null()) return {name, size, stored.value, stored.in_metres ? "m" : ""};
    if (!(given.as_number() > 0)) step_.refuse_param("pixel_size", "the size of a pixel must be positive");
    return {name, size, given.as_number(), "m"};
  }

  [[nodiscard]] FramePort port_of(const std::string& name, DType dtype, Axis first, Frames frames) const {
    ArraySpec spec{dtype, frame_axes_};
    spec.axes.insert(spec.axes.begin(), std::move(first));
    return {name, std::move(spec), std::move(frames)};
  }

  /// One for each of the source's projections.
  [[nodiscard]] SourceAngles projection_angles() const {
    const auto& [stack, indices] = source_.projections;
    const std::int64_t frames = stack->spec().axes[frame_axis].size;
    const std::optional<SourceAngles> given = angles_from_params(step_, std::ssize(indices));
    SourceAngles angles = given ? *given : source_.read_angles();
    if (angles.values.size() == indices.size()) return angles;
    if (std::ssize(angles.values) != frames) {
      refuse("{} has {} angles, but {} has {} projections{}", angles.source, angles.values.size(),
             stack->name(), indices.size(),
             std::ssize(indices) == frames ? "" : fmt::format(" among {} frames", frames));
    }
    angles.values = picked(angles.values, indices);
    return angles;
  }

  FramePort projections() {
    const auto& [stack, indices] = source_.projections;
    const Indices kept =
        kept_frames(step_, "projections", std::ssize(indices), step_.param("angle_stride").as_int());
    SourceAngles angles = projection_angles();
    angles.values = picked(angles.values, kept);
    values_.emplace_back("projections", kept.size());
    return port_of("projections", stack->spec().dtype, make_angle_axis(step_, std::move(angles)),
                   select_frames(stack, picked(indices, kept), region_));
  }

  void check_frame_size(const formats::ArrayReader& references) const {
    const formats::ArrayReader& data = *source_.projections.stack;
    const Shape shape = references.spec().shape();
    const Shape expected = data.spec().shape();
    if (shape[row_axis] == expected[row_axis] && shape[column_axis] == expected[column_axis]) return;
    refuse("{} has frames of {} x {} pixels, but {} has {} x {}", references.name(), shape[row_axis],
           shape[column_axis], data.name(), expected[row_axis], expected[column_axis]);
  }

  FramePort references(const std::string& name, const FrameSet& set, std::uint8_t stand_in) {
    const Indices kept = kept_frames(step_, name, std::ssize(set.indices));
    values_.emplace_back(name, std::max<std::size_t>(kept.size(), 1));
    if (kept.empty()) {
      step_.warn(
          fmt::format("{0} has no {1}, so they are taken to be {2}; set `{1}_path` if they are elsewhere",
                      source_.name, name, stand_in));
      return port_of(name, source_.projections.stack->spec().dtype, {"frame", 1},
                     constant_frame(stand_in, region_.rows.size(), region_.columns.size()));
    }
    check_frame_size(*set.stack);
    Frames frames = select_frames(set.stack, picked(set.indices, kept), region_);
    if (const Value& average = step_.param("average_references"); average != Value(false))
      frames = mean_frame(frames, average.is_string() ? Averaging::robust : Averaging::plain);
    return port_of(name, frames->spec().dtype, {"frame", frames->spec().axes[frame_axis].size}, frames);
  }

  Step& step_;
  ScanSource source_;
  Region region_;
  std::vector<Axis> frame_axes_;
  Value::Map values_;
};

}  // namespace

FrameSet all_frames_of(const Frames& array) {
  if (array->spec().elements() == 0) return {};
  check_frames(*array, 2, "(frame, row, column) or (row, column)");
  const Frames stack = as_stack(array, frame_axis);
  return {stack, all_frames(stack->spec().axes[frame_axis].size)};
}

Plan plan_read(Step& step) { return Scan(step).plan(); }

}  // namespace kiln::tomo
