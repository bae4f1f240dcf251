// The tables of kernels/line_convolution.cuh, for a line of which each thread holds `points` elements.
#pragma once

#include <complex>
#include <cstdint>
#include <vector>

namespace kiln::tomo {

/// For each stage but the innermost, from the widest stride S down: exp(-2 pi i k j / (S points)) at [k][j].
/// It has fewer than 2 `length` entries.
std::vector<std::complex<float>> stage_twiddles(std::int64_t length, std::int64_t points);

/// The response in the order in which the threads of the innermost stage load it, four gains at a time.
std::vector<float> in_thread_order(const std::vector<float>& response, std::int64_t points);

}  // namespace kiln::tomo
