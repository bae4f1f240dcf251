#pragma once

#include <memory>

#include "device/cuda/driver.hpp"
#include "device/device.hpp"

namespace kiln::cuda {

/// FFT plans take their workspace from `device`.
std::unique_ptr<Stream> make_stream(const Context& context, Device& device);
/// See device/guest.hpp.
std::unique_ptr<Stream> borrow_stream(const Context& context, Device& device, CUstream handle);

CUstream handle_of(const Stream& stream);

}  // namespace kiln::cuda
