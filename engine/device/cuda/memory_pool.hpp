#pragma once

#include <mutex>

#include "device/cuda/driver.hpp"
#include "kiln/resources.hpp"

namespace kiln::cuda {

/// Memory that is taken and freed in the order of a stream, so that neither waits. Safe across threads.
class MemoryPool {
 public:
  MemoryPool(const Context& context, int ordinal);
  ~MemoryPool();
  MemoryPool(const MemoryPool&) = delete;
  MemoryPool& operator=(const MemoryPool&) = delete;

  /// Some virtual GPUs have no pools.
  [[nodiscard]] bool is_supported() const { return is_supported_; }
  Buffer allocate(CUstream stream, std::size_t bytes);
  /// Waits for the GPU, and frees what is idle.
  void release();

 private:
  CUmemoryPool handle();

  Context context_;
  int ordinal_;
  bool is_supported_;
  std::once_flag created_;
  CUmemoryPool pool_ = nullptr;
};

}  // namespace kiln::cuda
