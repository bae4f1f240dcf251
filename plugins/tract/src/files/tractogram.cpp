#include "files/tractogram.hpp"

#include <algorithm>
#include <kiln/error.hpp>
#include <kiln/text.hpp>

namespace kiln::tract {

std::optional<TractogramFormat> tractogram_format(const std::filesystem::path& path) {
  const std::string ending = to_lower(path.extension().string());
  if (ending == ".trk") return TractogramFormat::trk;
  if (ending == ".tck") return TractogramFormat::tck;
  if (ending == ".trx") return TractogramFormat::trx;
  return std::nullopt;
}

Grid checked_grid(const Grid& grid, const std::string& file) {
  if (std::ranges::min(grid.shape) < 1 || std::ranges::max(grid.shape) > UINT16_MAX) {
    refuse("{} gives its grid as {} x {} x {} voxels", file, grid.shape[0], grid.shape[1], grid.shape[2]);
  }
  return grid_of(grid.spec(DType::uint8), file);
}

}  // namespace kiln::tract
