// The attributes in which a scan carries what phase retrieval needs to know.
#pragma once

namespace kiln::tomo {

constexpr const char* energy_attribute = "energy_kev";
/// From the sample to the detector.
constexpr const char* distance_attribute = "distance_m";

}  // namespace kiln::tomo
