#include "kiln/resources.hpp"

#include <algorithm>

#include "kiln/array.hpp"

namespace kiln {

std::size_t FftSpec::workspace_bytes() const {
  const auto has_only_small_factors = [](std::int64_t size) {
    for (const int factor : {2, 3, 5, 7}) {
      while (size > 1 && size % factor == 0) size /= factor;
    }
    return size == 1;
  };
  // cuFFT needs a copy of the data at most, and up to eight where it falls back on Bluestein's algorithm.
  const int copies = std::all_of(shape.begin(), shape.end(), has_only_small_factors) ? 1 : 8;
  return size_of(DType::complex64) * copies * batch * element_count(shape);
}

}  // namespace kiln
