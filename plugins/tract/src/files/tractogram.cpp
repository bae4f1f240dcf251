#include "files/tractogram.hpp"

#include <algorithm>
#include <kiln/error.hpp>
#include <kiln/text.hpp>
#include <span>

#include "files/records.hpp"

namespace kiln::tract {

std::optional<TractogramFormat> tractogram_format(const std::filesystem::path& path) {
  const std::string ending = to_lower(path.extension().string());
  if (ending == ".trk") return TractogramFormat::trk;
  if (ending == ".tck") return TractogramFormat::tck;
  if (ending == ".trx") return TractogramFormat::trx;
  return std::nullopt;
}

bool TractogramReader::read_next(std::vector<float>& coordinates) {
  const std::size_t before = coordinates.size();
  if (!decode_next(coordinates)) {
    const std::int64_t stated = header().streamlines.value_or(streamlines_read_);
    if (stated == streamlines_read_) return false;
    refuse("{} is truncated or damaged: it holds {} streamlines, but its header says {}", name_,
           streamlines_read_, stated);
  }
  ++streamlines_read_;
  if (!all_finite(std::span(coordinates).subspan(before)))
    refuse("{}: streamline {} has a coordinate that is not finite", name_, streamlines_read_);
  return true;
}

std::unique_ptr<TractogramReader> open_tractogram(const std::filesystem::path& path,
                                                  const std::optional<Grid>& reference) {
  const std::optional<TractogramFormat> format = tractogram_format(path);
  if (format == TractogramFormat::trk) return open_trk(path, reference);
  if (format == TractogramFormat::tck) return open_tck(path);
  const std::string ending = to_lower(path.extension().string());
  std::error_code ignored;
  if (format || ending == ".zip" || std::filesystem::is_directory(path, ignored)) return open_trx(path);
  refuse("cannot read {}: {}a tractogram's name ends in .trk, .tck or .trx", path.string(),
         ending == ".gz" ? "decompress it first; " : "");
}

Grid checked_grid(const Grid& grid, const std::string& file) {
  if (std::ranges::min(grid.shape) < 1 || std::ranges::max(grid.shape) > UINT16_MAX) {
    refuse("{} gives its grid as {} x {} x {} voxels", file, grid.shape[0], grid.shape[1], grid.shape[2]);
  }
  return grid_of(grid.spec(DType::uint8), file);
}

}  // namespace kiln::tract
