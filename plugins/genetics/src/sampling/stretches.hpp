// Runs a sampler's iterations in stretches, between which it can be interrupted, saved and resumed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <kiln/task.hpp>
#include <vector>

namespace kiln::genetics {

struct DeviceBytes {
  const char* name;  ///< In a saved state.
  void* data;
  std::size_t size;
};

struct Stretches {
  std::int64_t iterations;
  std::int64_t length;  ///< Of a stretch.
  /// Makes these iterations, and waits for the device.
  std::function<void(Range iterations)> advance;
  /// All that the sampler has changed on the device in its first so many iterations.
  std::function<std::vector<DeviceBytes>(std::int64_t iterations)> changed;

  /// Begins where the run that is resumed saved last.
  void run(Context& context) const;
};

}  // namespace kiln::genetics
