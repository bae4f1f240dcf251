#include "formats/tiff.hpp"
#include "kiln/error.hpp"

namespace kiln::formats {
namespace {

[[noreturn]] void refuse_tiff(const std::filesystem::path& path) {
  refuse("{} needs TIFF, but Kiln was built without libtiff; install libtiff 4.5 or later and build again",
         path.string());
}

}  // namespace

std::unique_ptr<ArrayReader> open_tiff(const std::filesystem::path& path) { refuse_tiff(path); }
std::unique_ptr<ArrayReader> open_tiff_folder(const std::filesystem::path& folder) { refuse_tiff(folder); }
std::unique_ptr<ArrayReader> open_tiff_files(const std::string& name,
                                             const std::vector<std::filesystem::path>& /*paths*/) {
  refuse_tiff(name);
}

}  // namespace kiln::formats
