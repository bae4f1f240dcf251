// What a scan's file says of the beam and the detector.
#pragma once

#include <optional>
#include <string>

#include "formats/hdf5.hpp"

namespace kiln::tomo {

struct ScanLayout;

struct Length {
  std::optional<double> value = {};
  bool in_metres = false;  ///< Else its unit is missing or unknown.
};

/// Each is unset where the file has no plausible value.
struct Instrument {
  Length pixel_width = {};
  Length pixel_height = {};
  std::optional<double> energy_kev = {};
  std::optional<double> distance_m = {};
};

/// As the file spells it; empty if it does not.
std::string unit_of(const formats::Hdf5File& file, const std::string& path);

Instrument read_instrument(const formats::Hdf5File& file, const ScanLayout& layout);

}  // namespace kiln::tomo
