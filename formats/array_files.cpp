#include "formats/array_files.hpp"

#include <map>

#include "formats/npy.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"

namespace kiln::formats {

std::optional<Format> format_of(const std::filesystem::path& path) {
  static const std::map<std::string, Format> endings = {
      {".npy", Format::npy}, {".raw", Format::raw}, {".bin", Format::raw}};
  const auto found = endings.find(to_lower(path.extension().string()));
  return found == endings.end() ? std::nullopt : std::optional(found->second);
}

std::unique_ptr<ArrayReader> open_array(const std::filesystem::path& path, const ReadOptions& options) {
  if (options.raw) return open_raw(path, *options.raw);
  if (format_of(path) == Format::npy) return open_npy(path);
  refuse("cannot tell the format of {}", path.string());
}

WritePlan plan_array_output(const std::filesystem::path& path, const ArraySpec& spec, const std::string&) {
  if (format_of(path) == Format::npy) return plan_npy(path, spec);
  if (format_of(path) == Format::raw) return plan_raw(path, spec);
  refuse("cannot tell the format of {}", path.string());
}

}  // namespace kiln::formats
