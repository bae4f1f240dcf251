#include "read/tiff_names.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <set>

#include "formats/array_files.hpp"
#include "formats/natural_order.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"

namespace kiln::tomo {
namespace {

using Path = std::filesystem::path;
using Paths = std::vector<Path>;

enum class ScanPart { projections, flats, darks };

bool is_a_folder(const Path& path) {
  std::error_code error;
  return is_directory(path, error);
}

bool is_tiff_file(const Path& path) {
  return formats::format_of(path) == formats::Format::tiff && !is_a_folder(path);
}

/// In natural order, without hidden ones; none if the folder cannot be read.
Paths entries_of(const Path& folder, const std::function<bool(const Path&)>& is_wanted) {
  std::error_code error;
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    std::string name = entry.path().filename().string();
    if (!name.starts_with('.') && is_wanted(entry.path())) names.push_back(std::move(name));
  }
  std::ranges::sort(names, formats::natural_less);
  Paths paths;
  for (const std::string& name : names) paths.push_back(folder / name);
  return paths;
}

/// A file, the TIFF files of a folder, or those whose names match a pattern.
Paths files_at(const Path& place) {
  std::error_code error;
  if (is_a_folder(place)) return entries_of(place, is_tiff_file);
  if (exists(place, error)) return {place};
  return entries_of(place.parent_path(), [&](const Path& file) {
    return fnmatch(place.filename().c_str(), file.filename().c_str(), 0) == 0 && is_tiff_file(file);
  });
}

/// A relative place starts at the scan's folder or, if nothing is there, at the working folder.
TiffSeries given_series(const Step& step, const char* param, const Path& folder) {
  if (step.param(param).is_null()) return {};
  const Path given = step.param(param).as_string();
  const Path place =
      files_at(folder / given).empty() ? std::filesystem::current_path() / given : folder / given;
  TiffSeries series{place.string(), files_at(place)};
  if (series.files.empty())
    step.refuse_param(param, fmt::format("no TIFF file matches {}", (folder / given).string()));
  return series;
}

/// By the last word in the name that tells one, since the sample's own name comes first.
ScanPart part_named(const Path& entry) {
  static const std::set<std::string> flats = {"flat",  "flats",  "flatfield", "flatfields",
                                              "white", "whites", "ref",       "refs",
                                              "ff",    "ob",     "openbeam",  "bak"};
  static const std::set<std::string> darks = {"dark", "darks", "darkfield", "darkfields", "df", "dc", "drk"};
  static const std::set<std::string> projections = {"proj", "projs", "projection", "projections", "tomo"};
  ScanPart part = ScanPart::projections;
  std::string word;
  for (const char letter : to_lower(entry.filename().string()) + '.') {
    if (letter >= 'a' && letter <= 'z') {
      word += letter;
      continue;
    }
    if (flats.contains(word)) part = ScanPart::flats;
    if (darks.contains(word)) part = ScanPart::darks;
    if (projections.contains(word)) part = ScanPart::projections;
    word.clear();
  }
  return part;
}

/// The file's path with a star for each number in its name.
std::string pattern_of(const Path& file) {
  std::string pattern;
  for (const char letter : file.filename().string()) {
    const bool is_digit = letter >= '0' && letter <= '9';
    if (!is_digit || !pattern.ends_with('*')) pattern += is_digit ? '*' : letter;
  }
  return (file.parent_path() / pattern).string();
}

std::vector<std::string> patterns_of(const Paths& files) {
  std::set<std::string> patterns;
  for (const Path& file : files) patterns.insert(files.size() == 1 ? file.string() : pattern_of(file));
  return {patterns.begin(), patterns.end()};
}

/// Sorts the TIFF files in `folder` and in its subfolders, but for those that parameters have `taken`.
std::map<ScanPart, Paths> sort_by_name(const Path& folder, const std::set<Path>& taken,
                                       const Paths& given_projections) {
  std::map<ScanPart, Paths> parts;
  const auto add = [&](const Path& file, ScanPart part) {
    if (!taken.contains(file.lexically_normal())) parts[part].push_back(file);
  };
  for (const Path& file : entries_of(folder, is_tiff_file)) add(file, part_named(file));
  // Beside projections, any other subfolder holds something else, such as slices or another scan.
  const bool has_projections = !parts[ScanPart::projections].empty() || !given_projections.empty();
  for (const Path& subfolder : entries_of(folder, is_a_folder)) {
    const ScanPart part = part_named(subfolder);
    const bool holds_given = !given_projections.empty() && given_projections[0].parent_path() == subfolder;
    if (part == ScanPart::projections && has_projections && !holds_given) continue;
    for (const Path& file : entries_of(subfolder, is_tiff_file))
      add(file, part == ScanPart::projections ? part_named(file) : part);
  }
  return parts;
}

/// Those that no parameter names.
TiffSeries only_series(const Paths& files, const Path& folder) {
  const std::vector<std::string> patterns = patterns_of(files);
  if (patterns.size() == 1) return {patterns[0], files};
  if (patterns.empty()) {
    refuse(
        "the folder {} holds no TIFF files of projections; if it does, set `data_path` to their pattern, "
        "such as tomo_*.tif",
        folder.string());
  }
  const auto shown = std::min<std::ptrdiff_t>(std::ssize(patterns), 8);
  refuse("the folder {} holds {} series of TIFF files; set `data_path` to that of the projections: {}",
         folder.string(), patterns.size(), join({patterns.begin(), patterns.begin() + shown}));
}

/// Where `path` is itself a file or a pattern.
TiffSeries series_at_path(const Step& step, const Path& path) {
  if (!step.param("data_path").is_null()) {
    step.refuse_param(
        "data_path",
        fmt::format("{} names the projections already; give a folder to choose in it", path.string()));
  }
  TiffSeries series{path.string(), files_at(path)};
  if (series.files.empty()) step.refuse_param("path", fmt::format("no TIFF file matches {}", path.string()));
  return series;
}

std::optional<std::int64_t> last_number_in(const Path& file) {
  constexpr const char* digits = "0123456789";
  std::string name = file.stem().string();
  name.erase(name.find_last_of(digits) + 1);
  return parse_int(name.substr(name.find_last_not_of(digits) + 1));
}

/// A lost file, or a second scan, shifts evenly spaced angles. Numbers that mostly jump are no frame counter.
void warn_of_jumps(Step& step, const Paths& files) {
  std::vector<std::size_t> jumps;
  for (std::size_t i = 1; i < files.size(); ++i) {
    const auto before = last_number_in(files[i - 1]);
    const auto number = last_number_in(files[i]);
    if (!before || !number || *number - *before != 1) jumps.push_back(i);
  }
  if (jumps.empty() || 4 * jumps.size() > files.size()) return;
  step.warn(fmt::format(
      "{} follows {}, but `angle_range` spaces the projections evenly; if files are missing, give `angles`",
      files[jumps[0]].string(), files[jumps[0] - 1].filename().string()));
}

}  // namespace

TiffScanFiles find_tiff_files(Step& step) {
  const Path path = step.path("path");
  const bool is_folder = is_a_folder(path);
  const Path folder = is_folder ? path : path.parent_path();
  TiffScanFiles scan{is_folder ? given_series(step, "data_path", folder) : series_at_path(step, path),
                     given_series(step, "flats_path", folder), given_series(step, "darks_path", folder)};

  std::set<Path> taken;
  for (const TiffSeries* series : {&scan.projections, &scan.flats, &scan.darks}) {
    for (const Path& file : series->files) {
      if (!taken.insert(file.lexically_normal()).second)
        refuse("{} is named as two parts of the scan; narrow `data_path`, `flats_path` or `darks_path`",
               file.string());
    }
  }
  std::map<ScanPart, Paths> found = sort_by_name(folder, taken, scan.projections.files);
  if (scan.projections.files.empty()) scan.projections = only_series(found[ScanPart::projections], folder);
  if (!step.param("angle_range").is_null()) warn_of_jumps(step, scan.projections.files);
  const auto complete = [&](TiffSeries& series, ScanPart part, const char* name) {
    if (!series.files.empty() || found[part].empty()) return;
    const std::vector<std::string> patterns = patterns_of(found[part]);
    series = {join(patterns), found[part]};
    // Those beside one file, or under several names, may belong to another scan.
    if (scan.projections.files.size() == 1 || patterns.size() > 1)
      step.warn(fmt::format("took {1} as the {0}; set `{0}_path` to choose", name, series.name));
  };
  complete(scan.flats, ScanPart::flats, "flats");
  complete(scan.darks, ScanPart::darks, "darks");
  return scan;
}

}  // namespace kiln::tomo
