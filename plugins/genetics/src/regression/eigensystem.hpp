// The eigenvalues and eigenvectors of a symmetric matrix. All cubic work runs on the device, which a library
// on the host could not offer.
#pragma once

#include <kiln/plan.hpp>
#include <vector>

#include "kernels/regression/records.cuh"

namespace kiln::genetics {

/// The length of a row in the regression's matrices.
inline std::int64_t padded_row(std::int64_t size) { return round_up(size, ::genetics::row_multiple); }

struct Eigensystem {
  std::vector<double> values;  ///< In no order.
  Buffer vectors;              ///< A padded row of doubles for each value.

  static void declare(Step& step);
  static std::size_t scratch_bytes(std::int64_t order);

  /// `matrix` has padded rows, and is overwritten.
  Eigensystem(Context& context, const Buffer& matrix, int order);
};

}  // namespace kiln::genetics
