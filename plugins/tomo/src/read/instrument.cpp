#include "read/instrument.hpp"

#include <map>
#include <vector>

#include "kiln/text.hpp"
#include "read/layout.hpp"

namespace kiln::tomo {
namespace {

using formats::Hdf5File;
using Units = std::map<std::string, double>;

const Units& metres_in() {
  static const Units units = {{"m", 1},
                              {"meter", 1},
                              {"metre", 1},
                              {"meters", 1},
                              {"metres", 1},
                              {"cm", 1e-2},
                              {"mm", 1e-3},
                              {"millimeter", 1e-3},
                              {"millimetre", 1e-3},
                              {"millimeters", 1e-3},
                              {"um", 1e-6},
                              {"\u00b5m", 1e-6},
                              {"\u03bcm", 1e-6},
                              {"micron", 1e-6},
                              {"microns", 1e-6},
                              {"micrometer", 1e-6},
                              {"micrometre", 1e-6},
                              {"micrometers", 1e-6},
                              {"nm", 1e-9}};
  return units;
}

/// The first value among `paths` that has one of `units`, and then lies from `lowest` to `highest`.
std::optional<double> first_plausible(const Hdf5File& file, const std::vector<std::string>& paths,
                                      const Units& units, double lowest, double highest) {
  for (const std::string& path : paths) {
    const auto unit = units.find(to_lower(trim(unit_of(file, path))));
    if (unit == units.end()) continue;
    const double value = file.number(path).value_or(0) * unit->second;
    if (value >= lowest && value <= highest) return value;
  }
  return std::nullopt;
}

Length pixel_length(const Hdf5File& file, const std::vector<std::string>& paths) {
  if (const auto metres = first_plausible(file, paths, metres_in(), 1e-12, 1)) return {metres, true};
  for (const std::string& path : paths) {
    const bool has_unit = metres_in().contains(to_lower(trim(unit_of(file, path))));
    if (const auto stored = file.number(path); stored > 0 && !has_unit) return {stored};
  }
  return {};
}

std::optional<double> photon_energy(const Hdf5File& file, const ScanLayout& layout) {
  Units kev_in = {{"kev", 1}, {"ev", 1e-3}};
  // A bare number at the source may well be the storage ring's energy in GeV.
  const auto at_source = first_plausible(file, layout.source_energy, kev_in, 0.1, 1000);
  kev_in[""] = 1;
  const auto in_beam = first_plausible(file, layout.energy, kev_in, 0.1, 1000);
  return in_beam ? in_beam : at_source;
}

}  // namespace

std::string unit_of(const Hdf5File& file, const std::string& path) {
  return file.attribute(path, "units").value_or(file.attribute(path, "unit").value_or(""));
}

Instrument read_instrument(const Hdf5File& file, const ScanLayout& layout) {
  return {pixel_length(file, layout.pixel_width), pixel_length(file, layout.pixel_height),
          photon_energy(file, layout), first_plausible(file, layout.distance, metres_in(), 1e-6, 100)};
}

}  // namespace kiln::tomo
