#pragma once

#include <cstdint>

#include "kernels/measure/moments.cuh"

namespace kiln::image::measure {

using namespace ::image::measure;

/// A digit with room for any number of terms.
__extension__ using WideDigit = __int128;

/// Most fit 64 bits, and then take one instruction instead of a call.
inline double to_double(WideDigit digit) {
  const auto narrow = static_cast<std::int64_t>(digit);
  return narrow == digit ? static_cast<double>(narrow) : static_cast<double>(digit);
}

struct Statistics {
  double sum;
  double mean;
  double deviation;  ///< The population's, as NumPy's `std`.
};

/// Of `count` terms. It works in twice a double's precision, so a small spread about a large mean survives.
Statistics statistics_of(const Moments<WideDigit>& moments, std::int64_t count);

}  // namespace kiln::image::measure
