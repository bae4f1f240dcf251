#pragma once

#include <memory>
#include <string>

#include "device/cuda/driver.hpp"
#include "device/device.hpp"

namespace kiln::cuda {

/// Opens cuFFT on first use. The plan runs on `stream` and takes its workspace from `device`.
std::unique_ptr<Fft> make_fft(const Context& context, Device& device, CUstream stream, const FftSpec& spec);

/// cuFFT's version and path. Fails, with the remedy, if it cannot be opened.
std::string describe_cufft();

}  // namespace kiln::cuda
