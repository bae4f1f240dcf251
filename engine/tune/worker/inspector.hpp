#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "tune/protocol.hpp"

namespace kiln::tune {

struct Comparison {
  double squared_error = 0;
  double squared_norm = 0;
  double worst_error = 0;
  double peak = 0;
  std::int64_t different = 0;
  std::int64_t invalid = 0;  ///< Still poisoned, or not finite where the expected element is, or the reverse.

  [[nodiscard]] double relative_error() const;
  /// Why the array fails the criterion, if it does.
  [[nodiscard]] std::optional<std::string> objection(const Criterion& criterion, DType dtype) const;
};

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
