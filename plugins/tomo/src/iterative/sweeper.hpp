#pragma once

#include <cstddef>
#include <cstdint>
#include <kiln/task.hpp>
#include <string_view>
#include <vector>

#include "kernels/iterative/field.cuh"

namespace kiln::tomo {

using ::tomo::Field;

/// The samples that a sweep visits.
struct Extent {
  std::int64_t slices;
  int lines;
  int columns;

  [[nodiscard]] std::int64_t elements() const { return slices * lines * columns; }
};

/// Launches the jobs `solver_...`, each of which passes once over some slices.
class Sweeper {
 public:
  static std::size_t scratch_bytes(std::int64_t max_slices);
  Sweeper(Context& context, std::int64_t max_slices);

  /// Unless `peaks` is null, it gets the largest magnitude of each slice of the result.
  void run(std::string_view job, const Extent& extent, std::vector<NamedArgument> arguments,
           float* peaks = nullptr);
  /// The `count` totals of each slice from the last job, as [total][slice]. Waits for the device.
  std::vector<std::vector<double>> totals(int count);
  /// The argument `factors`, with one for each slice. It holds until the next call.
  NamedArgument factors(const std::vector<double>& values);

 private:
  Context& context_;
  Buffer totals_;
  Buffer factors_;
  std::int64_t slices_ = 0;  ///< Of the last job.
};

}  // namespace kiln::tomo
