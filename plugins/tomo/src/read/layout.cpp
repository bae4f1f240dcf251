#include "read/layout.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <utility>
#include <vector>

#include "kiln/error.hpp"
#include "kiln/text.hpp"
#include "read/limits.hpp"

namespace kiln::tomo {
namespace {

using formats::Hdf5Contents;
using formats::Hdf5Dataset;
using formats::Hdf5File;

constexpr std::array<std::pair<const char*, std::string ScanLayout::*>, 5> path_params = {{
    {"data_path", &ScanLayout::data},
    {"flats_path", &ScanLayout::flats},
    {"darks_path", &ScanLayout::darks},
    {"image_key_path", &ScanLayout::image_key},
    {"angles_path", &ScanLayout::angles},
}};

std::string parent_of(const std::string& path) { return path.substr(0, path.rfind('/')); }

void apply_params(const Step& step, ScanLayout& layout) {
  for (const auto& [name, member] : path_params) {
    if (step.param(name).is_null()) continue;
    const std::string& path = step.param(name).as_string();
    layout.*member = path.starts_with('/') ? path : "/" + path;
  }
  if (!step.param("image_key_path").is_null()) layout.image_key_control.clear();
}

std::string if_present(const Hdf5File& file, const std::string& path) { return file.has(path) ? path : ""; }

ScanLayout data_exchange(const Hdf5File& file, const std::string& group) {
  const std::string instrument = "/measurement/instrument/";
  const std::string resolution = instrument + "detection_system/objective/resolution";
  return {.data = group + "/data",
          .flats = if_present(file, group + "/data_white"),
          .darks = if_present(file, group + "/data_dark"),
          .angles = if_present(file, group + "/theta"),
          .pixel_width = {instrument + "detector/actual_pixel_size_x", resolution},
          .pixel_height = {instrument + "detector/actual_pixel_size_y", resolution},
          .energy = {instrument + "monochromator/energy"},
          .source_energy = {instrument + "source/energy"},
          .distance = {instrument + "sample/detector_distance", instrument + "detector/distance",
                       instrument + "camera_motor_stack/setup/camera_distance",
                       instrument + "detector_motor_stack/setup/z"}};
}

ScanLayout nxtomo(const Hdf5File& file, const std::string& entry) {
  const std::string detector = entry + "/instrument/detector/";
  return {.data = detector + "data",
          .image_key = if_present(file, detector + "image_key"),
          .image_key_control = if_present(file, detector + "image_key_control"),
          .angles = if_present(file, entry + "/sample/rotation_angle"),
          .pixel_width = {entry + "/sample/x_pixel_size", detector + "x_pixel_size"},
          .pixel_height = {entry + "/sample/y_pixel_size", detector + "y_pixel_size"},
          .energy = {entry + "/instrument/beam/incident_energy", entry + "/beam/incident_energy",
                     entry + "/sample/beam/incident_energy", entry + "/instrument/monochromator/energy"},
          .source_energy = {entry + "/instrument/source/energy"},
          .distance = {entry + "/sample/propagation_distance", detector + "distance"}};
}

/// The NXtomo entry to read: the only one, or the one that holds `data`.
std::optional<std::string> find_entry(const Hdf5File& file, const Hdf5Contents& contents,
                                      const std::string& data) {
  std::vector<std::string> entries;
  for (const Hdf5Dataset& dataset : contents.datasets) {
    for (const std::string& path : dataset.paths) {
      const bool is_definition =
          path.ends_with("/definition") && to_lower(file.text(path).value_or("")) == "nxtomo";
      if (is_definition) entries.push_back(parent_of(path));
    }
  }
  // An entry may repeat the definition of its sub-entry.
  if (entries.size() > 1) {
    std::erase_if(entries, [&](const std::string& entry) { return !file.has(nxtomo(file, entry).data); });
  }
  for (auto entry = entries.rbegin(); entry != entries.rend(); ++entry) {
    if (data.starts_with(*entry + "/")) return *entry;
  }
  if (entries.size() == 1) return entries[0];
  if (entries.empty() || !data.empty()) return std::nullopt;
  for (std::string& entry : entries) entry = nxtomo(file, entry).data;
  refuse("{} holds {} NXtomo scans; set `data_path` to one of {}", file.name(), entries.size(),
         join(entries));
}

/// Fills the gaps in the layout of a file that follows no standard.
class Search {
 public:
  Search(const Hdf5File& file, const Hdf5Contents& contents) : file_(file), contents_(contents) {}

  void complete(ScanLayout& layout, Step& step) {
    const bool data_is_given = !layout.data.empty();
    if (!data_is_given) {
      const auto stacks = where([](const Hdf5Dataset& dataset) { return dataset.shape.size() == 3; });
      layout.data = take("data_path", "frames", stacks, stacks);
    }
    const auto data = file_.open(layout.data);
    check_scan_size(*data);
    const Shape shape = data->spec().shape();
    const auto lists = where([&](const Hdf5Dataset& dataset) {
      return dataset.shape.size() == 1 && !shape.empty() && dataset.shape[0] == shape[0];
    });
    if (layout.image_key.empty() && layout.flats.empty()) {
      // Frames that the user names may be projections alone.
      const auto keys = distinct_named(lists, {"image_key"});
      if (!keys.empty() || !data_is_given)
        layout.image_key = take("image_key_path", "image key", keys, lists);
    }
    if (layout.angles.empty() && step.param("angles").is_null() && step.param("angle_range").is_null()) {
      layout.angles =
          take("angles_path", "angles", distinct_named(lists, {"theta", "angle", "rotation"}), lists);
    }
    if (!taken_.empty()) {
      step.warn(fmt::format("{} is neither DataExchange nor NXtomo; took {}", file_.name(), join(taken_)));
    }
  }

 private:
  [[nodiscard]] std::vector<Hdf5Dataset> where(const std::function<bool(const Hdf5Dataset&)>& fits) const {
    std::vector<Hdf5Dataset> found = contents_.datasets;
    std::erase_if(found, [&](const Hdf5Dataset& dataset) { return !dataset.is_numeric || !fits(dataset); });
    return found;
  }

  /// The lists with one of `words` in a path. Copies of one list count once.
  [[nodiscard]] std::vector<Hdf5Dataset> distinct_named(const std::vector<Hdf5Dataset>& lists,
                                                        const std::vector<std::string>& words) const {
    const auto has_word = [&](const std::string& path) {
      return std::ranges::any_of(
          words, [&](const auto& word) { return to_lower(path).find(word) != std::string::npos; });
    };
    std::vector<Hdf5Dataset> found;
    std::vector<std::vector<double>> seen;
    for (const Hdf5Dataset& list : lists) {
      if (std::ranges::none_of(list.paths, has_word)) continue;
      std::vector<double> values = file_.open(list.paths[0])->read_numbers();
      if (std::ranges::find(seen, values) != seen.end()) continue;
      seen.push_back(std::move(values));
      found.push_back(list);
    }
    return found;
  }

  std::string take(std::string_view param, std::string_view part, const std::vector<Hdf5Dataset>& likely,
                   const std::vector<Hdf5Dataset>& possible) {
    if (likely.size() != 1) {
      refuse(
          "{} is neither DataExchange nor NXtomo, and its {} cannot be told; set `{}`. Candidates: {}.{} "
          "Such a "
          "file needs `data_path`, `angles_path` or `angles`, and `image_key_path` or `flats_path` and "
          "`darks_path`",
          file_.name(), part, param, formats::list_datasets(likely.empty() ? possible : likely),
          contents_.missing_files.empty()
              ? ""
              : fmt::format(" Linked files that are missing: {}.", join(contents_.missing_files)));
    }
    taken_.push_back(fmt::format("{} as `{}`", likely[0].paths[0], param));
    return likely[0].paths[0];
  }

  const Hdf5File& file_;
  const Hdf5Contents& contents_;
  std::vector<std::string> taken_;
};

}  // namespace

ScanLayout find_layout(const Hdf5File& file, Step& step) {
  ScanLayout given;
  apply_params(step, given);
  const auto overridden = [&](ScanLayout layout) {
    apply_params(step, layout);
    return layout;
  };

  const std::string group = given.data.empty() ? "/exchange" : parent_of(given.data);
  const bool is_exchange = given.data.empty()
                               ? file.has("/exchange/data")
                               : group.starts_with("/exchange") || file.has(group + "/data_white");
  if (is_exchange) return overridden(data_exchange(file, group));

  const Hdf5Contents contents = file.contents();
  if (const auto entry = find_entry(file, contents, given.data)) return overridden(nxtomo(file, *entry));
  Search(file, contents).complete(given, step);
  return given;
}

}  // namespace kiln::tomo
