#pragma once

#include <cstdint>
#include <memory>

#include "tune/comparison.hpp"
#include "tune/protocol.hpp"

namespace kiln::tune {

/// Launches the kernels of inspect.cu. All addresses are on the device.
class Inspector {
 public:
  Inspector(Device& device, Stream& stream, const Binaries& binaries);

  void poison(const ArrayView& actual, const void* expected);
  Comparison compare(const ArrayView& actual, const void* expected);

 private:
  [[nodiscard]] LaunchShape shape_for(const ArrayView& array) const;

  Stream& stream_;
  std::int64_t threads_;
  std::unique_ptr<Function> poison_;
  std::unique_ptr<Function> compare_;
  Buffer results_;
};

}  // namespace kiln::tune
