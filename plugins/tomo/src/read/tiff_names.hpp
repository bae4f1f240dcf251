// Which TIFF files hold which part of a scan.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "kiln/plan.hpp"

namespace kiln::tomo {

struct TiffSeries {
  std::string name = {};                          ///< For messages.
  std::vector<std::filesystem::path> files = {};  ///< In the natural order of their names.
};

struct TiffScanFiles {
  TiffSeries projections;
  TiffSeries flats;
  TiffSeries darks;
};

/// What the parameters `data_path`, `flats_path` and `darks_path` name, and for the others what the names in
/// or beside `path` suggest. There is always a projection.
TiffScanFiles find_tiff_files(Step& step);

}  // namespace kiln::tomo
