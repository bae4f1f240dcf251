#include "device/cuda/driver.hpp"

#include "kiln/error.hpp"

namespace kiln::cuda {
namespace {

Library open_driver() {
  try {
    return Library("libcuda.so.1");
  } catch (const Error& error) {
    fail("no NVIDIA driver was found ({})", error.what());
  }
}

Status status_of(CUresult result) {
  // By number, since the headers of CUDA 12.0 lack them and a newer driver may still return them.
  constexpr int contained_error = 226;
  constexpr int tensor_memory_leak = 721;
  switch (static_cast<int>(result)) {
    case CUDA_ERROR_OUT_OF_MEMORY:
      return Status::out_of_memory;
    // After any of these, every call in the process fails.
    case contained_error:
    case tensor_memory_leak:
    case CUDA_ERROR_ASSERT:
    case CUDA_ERROR_ECC_UNCORRECTABLE:
    case CUDA_ERROR_EXTERNAL_DEVICE:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_LAUNCH_FAILED:
    case CUDA_ERROR_LAUNCH_TIMEOUT:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_MPS_CLIENT_TERMINATED:
      return Status::device_fault;
    default:
      return Status::failure;
  }
}

}  // namespace

Driver::Driver() : library(open_driver()) {
  const CUresult result = cuInit(0);
  if (result == CUDA_ERROR_STUB_LIBRARY) fail("no NVIDIA driver was found, only the toolkit's stub");
  if (result == CUDA_ERROR_NO_DEVICE) fail("the NVIDIA driver sees no GPU");
  if (result != CUDA_SUCCESS) fail("the NVIDIA driver does not start: {}", error_text(result));
}

const Driver& Driver::get() {
  static const Driver driver;
  return driver;
}

int Driver::version() const {
  int number = 0;
  check(cuDriverGetVersion(&number), "cannot read the driver's version");
  return number;
}

std::string Driver::version_text() const {
  const int number = version();
  return fmt::format("{}.{}", number / 1000, number % 1000 / 10);
}

std::string Driver::error_text(CUresult result) const {
  const char* name = nullptr;
  const char* text = nullptr;
  if (cuGetErrorName(result, &name) != CUDA_SUCCESS || cuGetErrorString(result, &text) != CUDA_SUCCESS) {
    return fmt::format("CUDA error {}", static_cast<int>(result));
  }
  return fmt::format("{} ({})", text, name);
}

void check(CUresult result, std::string_view failure) {
  if (result == CUDA_SUCCESS) return;
  const Status status = status_of(result);
  // A fault surfaces in whichever call comes next, so that call is not to blame.
  const std::string_view subject = status == Status::device_fault ? "a kernel failed on the GPU" : failure;
  throw Error(status, fmt::format("{}: {}", subject, Driver::get().error_text(result)));
}

int attribute_of(CUdevice device, CUdevice_attribute attribute) {
  int value = 0;
  check(Driver::get().cuDeviceGetAttribute(&value, attribute, device), "cannot query the GPU");
  return value;
}

Context::Context(CUdevice device) : device_(device) {
  check(driver_->cuDevicePrimaryCtxRetain(&handle_, device), "the GPU cannot be opened");
}

const Driver& Context::enter() const {
  check(driver_->cuCtxSetCurrent(handle_), "cannot use the GPU");
  return *driver_;
}

const Driver& Context::enter_idle() const noexcept {
  driver_->cuCtxSetCurrent(handle_);
  driver_->cuCtxSynchronize();
  return *driver_;
}

}  // namespace kiln::cuda
