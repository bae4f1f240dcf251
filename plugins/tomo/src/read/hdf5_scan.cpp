#include <map>
#include <memory>

#include "formats/hdf5.hpp"
#include "kiln/error.hpp"
#include "read/layout.hpp"
#include "read/limits.hpp"
#include "read/source.hpp"

namespace kiln::tomo {
namespace {

using formats::Hdf5File;
using formats::Unwritten;

/// NXtomo's image keys.
enum Key { alignment = -1, projection = 0, flat = 1, dark = 2, invalid = 3 };

/// With no such dataset, every frame is a projection.
std::vector<Key> read_keys(const Frames& dataset, const formats::ArrayReader& data) {
  const std::int64_t count = data.spec().axes[frame_axis].size;
  std::vector<Key> keys(count, projection);
  if (!dataset) return keys;
  if (dataset->spec().elements() != count) {
    refuse("{} has {} keys, but {} has {} frames", dataset->name(), dataset->spec().elements(), data.name(),
           count);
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

std::map<Key, Indices> frames_by_key(const Frames& image_key, const Frames& control,
                                     const formats::ArrayReader& data) {
  const std::vector<Key> keys = read_keys(image_key ? image_key : control, data);
  const std::vector<Key> controls = read_keys(control, data);
  std::map<Key, Indices> frames;
  for (std::int64_t i = 0; i < std::ssize(keys); ++i)
    frames[controls[i] == alignment ? alignment : keys[i]].push_back(i);
  if (frames[projection].empty()) refuse("the image key marks no frame of {} as a projection", data.name());
  return frames;
}

}  // namespace

ScanSource open_hdf5_scan(Step& step) {
  const auto file = std::make_shared<const Hdf5File>(step.path("path"));
  const ScanLayout layout = find_layout(*file, step);
  const auto open = [&step, file](const std::string& path, Unwritten gaps = Unwritten::refused_when_read) {
    Frames array = file->open(path, gaps);
    check_scan_size(*array);
    name_files(step, *array);
    return array;
  };

  const Frames data = open(layout.data);
  check_frames(*data, 3, "(frame, row, column)");
  if (const auto axes = file->attribute(layout.data, "axes"); axes && axes->starts_with("y:")) {
    refuse("{} has the axes {}, but frames must come first", data->name(), *axes);
  }
  const auto open_if_any = [&](const std::string& path) { return path.empty() ? nullptr : open(path); };
  std::map<Key, Indices> keyed =
      frames_by_key(open_if_any(layout.image_key), open_if_any(layout.image_key_control), *data);
  const auto references = [&](const std::string& path, Key key) {
    if (path.empty()) return FrameSet{data, keyed[key]};
    // Beamlines that take no darks may still create the dataset.
    if (key != dark || !file->is_blank(path)) return all_frames_of(open(path));
    step.warn(fmt::format("the darks of {}:{} were never written, and count as 0", file->name(), path));
    return all_frames_of(open(path, Unwritten::zero));
  };
  const auto read_angles = [open, file, path = layout.angles] {
    if (path.empty())
      refuse("{} holds no angles; set `angles_path`, `angles` or `angle_range`", file->name());
    const Frames dataset = open(path);
    return SourceAngles{read_angle_list(*dataset), dataset->name(), unit_of(*file, path)};
  };
  return {file->name(),
          {data, keyed[projection]},
          references(layout.flats, flat),
          references(layout.darks, dark),
          read_angles,
          read_instrument(*file, layout)};
}

}  // namespace kiln::tomo
