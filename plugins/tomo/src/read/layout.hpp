// Where in an HDF5 file the parts of a scan are.
#pragma once

#include <string>
#include <vector>

#include "formats/hdf5.hpp"
#include "kiln/plan.hpp"

namespace kiln::tomo {

/// Paths in the file. Each is empty if the scan has no such part.
struct ScanLayout {
  std::string data = {};
  std::string flats = {};
  std::string darks = {};
  std::string image_key = {};
  std::string image_key_control = {};
  std::string angles = {};

  /// Places where these may be, the best first.
  std::vector<std::string> pixel_width = {};
  std::vector<std::string> pixel_height = {};
  std::vector<std::string> energy = {};
  std::vector<std::string> source_energy = {};
  std::vector<std::string> distance = {};
};

/// The paths that the step's parameters give; the others by DataExchange or NXtomo, or else, with a warning,
/// by looking for the only dataset that fits.
ScanLayout find_layout(const formats::Hdf5File& file, Step& step);

}  // namespace kiln::tomo
