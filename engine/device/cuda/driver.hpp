#pragma once

#include <cuda.h>

#include <string>
#include <string_view>

#include "device/cuda/toolkit.hpp"

namespace kiln::cuda {

/// The functions of libcuda that Kiln calls. All are in every driver from CUDA 12.0 on.
class Driver {
  Library library;

 public:
  /// Opens and starts the driver on first use. Fails, with a phrase that gives the cause, if there is none.
  static const Driver& get();

  /// The newest CUDA that it supports: 13000 for 13.0.
  [[nodiscard]] int version() const;
  [[nodiscard]] std::string version_text() const;
  [[nodiscard]] std::string error_text(CUresult result) const;

  KILN_IMPORT(cuCtxGetCurrent);
  KILN_IMPORT(cuCtxSetCurrent);
  KILN_IMPORT(cuCtxSynchronize);
  KILN_IMPORT(cuDeviceGet);
  KILN_IMPORT(cuDeviceGetAttribute);
  KILN_IMPORT(cuDeviceGetCount);
  KILN_IMPORT(cuDeviceGetName);
  KILN_IMPORT(cuDeviceGetUuid_v2);
  KILN_IMPORT(cuDevicePrimaryCtxRetain);
  KILN_IMPORT(cuDeviceTotalMem);
  KILN_IMPORT(cuDriverGetVersion);
  KILN_IMPORT(cuEventCreate);
  KILN_IMPORT(cuEventDestroy);
  KILN_IMPORT(cuEventRecord);
  KILN_IMPORT(cuEventSynchronize);
  KILN_IMPORT(cuFuncGetAttribute);
  KILN_IMPORT(cuFuncSetAttribute);
  KILN_IMPORT(cuGetErrorName);
  KILN_IMPORT(cuGetErrorString);
  KILN_IMPORT(cuInit);
  KILN_IMPORT(cuLaunchKernel);
  KILN_IMPORT(cuMemAlloc);
  KILN_IMPORT(cuMemAllocFromPoolAsync);
  KILN_IMPORT(cuMemFree);
  KILN_IMPORT(cuMemFreeAsync);
  KILN_IMPORT(cuMemFreeHost);
  KILN_IMPORT(cuMemGetInfo);
  KILN_IMPORT(cuMemHostAlloc);
  KILN_IMPORT(cuMemHostRegister);
  KILN_IMPORT(cuMemHostUnregister);
  KILN_IMPORT(cuMemPoolCreate);
  KILN_IMPORT(cuMemPoolDestroy);
  KILN_IMPORT(cuMemPoolSetAttribute);
  KILN_IMPORT(cuMemPoolTrimTo);
  KILN_IMPORT(cuMemcpy2DAsync);
  KILN_IMPORT(cuMemcpyDtoDAsync);
  KILN_IMPORT(cuMemcpyDtoH);
  KILN_IMPORT(cuMemcpyDtoHAsync);
  KILN_IMPORT(cuMemcpyHtoDAsync);
  KILN_IMPORT(cuMemsetD8Async);
  KILN_IMPORT(cuModuleGetFunction);
  KILN_IMPORT(cuModuleGetGlobal);
  KILN_IMPORT(cuModuleLoadData);
  KILN_IMPORT(cuModuleUnload);
  KILN_IMPORT(cuStreamCreate);
  KILN_IMPORT(cuStreamDestroy);
  KILN_IMPORT(cuStreamSynchronize);
  KILN_IMPORT(cuTexObjectCreate);
  KILN_IMPORT(cuTexObjectDestroy);
  /// By its first name: newer headers rename it to one that early drivers of CUDA 12 lack.
  decltype(&::cuEventElapsedTime) elapsed_time =
      library.function<decltype(elapsed_time)>("cuEventElapsedTime");

 private:
  Driver();
};

/// Unless `result` is success, throws "`failure`: the driver's text" with the matching `Status`.
void check(CUresult result, std::string_view failure);

int attribute_of(CUdevice device, CUdevice_attribute attribute);

inline CUdeviceptr device_address(const void* pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }

/// A GPU's primary context, which cuFFT and any host program share. It lasts until the process ends, since
/// tearing it down would only delay the exit.
class Context {
 public:
  explicit Context(CUdevice device);

  [[nodiscard]] CUdevice device() const { return device_; }
  /// For calls that need no current context.
  [[nodiscard]] const Driver& driver() const noexcept { return *driver_; }

  /// Makes the context current on the calling thread. Every use of the driver starts here.
  [[nodiscard]] const Driver& enter() const;

  /// For destructors: enters, and waits for the queued work that may still use what is about to be freed.
  /// Errors are left for the next checked call.
  [[nodiscard]] const Driver& enter_idle() const noexcept;

 private:
  const Driver* driver_ = &Driver::get();
  CUdevice device_;
  CUcontext handle_ = nullptr;
};

}  // namespace kiln::cuda
