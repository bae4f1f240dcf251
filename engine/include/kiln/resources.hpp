// What a task may hold on a device. Each object frees its resource when destroyed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "kiln/dtype.hpp"

namespace kiln {

/// Memory with undefined content.
class Buffer {
 public:
  static constexpr std::int64_t alignment = 512;

  Buffer() = default;
  Buffer(std::shared_ptr<void> memory, std::size_t bytes) : memory_(std::move(memory)), bytes_(bytes) {}

  [[nodiscard]] void* data() const { return memory_.get(); }
  template <class T>
  [[nodiscard]] T* as() const {
    return static_cast<T*>(memory_.get());
  }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  std::shared_ptr<void> memory_;
  std::size_t bytes_ = 0;
};

/// A 2-D texture over device memory. Coordinates count texels, whose centres lie at i + 0.5; outside is zero.
struct TextureSpec {
  static constexpr std::int64_t base_alignment = 512;
  static constexpr std::int64_t pitch_alignment = 32;
  static constexpr std::int64_t max_width = 65536;
  static constexpr std::int64_t max_height = 65000;

  const void* data = nullptr;
  DType dtype = DType::float32;  ///< float32 or float16; kernels read floats from both.
  int channels = 1;              ///< 1, 2 or 4.
  std::int64_t width = 0;
  std::int64_t height = 0;
  std::int64_t pitch_bytes = 0;
  bool linear = true;  ///< Interpolate, with 8-bit weights; else take the nearest texel.
};

class Texture {
 public:
  virtual ~Texture() = default;
  /// What a kernel's `cudaTextureObject_t` parameter receives.
  [[nodiscard]] virtual std::uint64_t handle() const = 0;
};

/// A batch of packed complex64 transforms.
struct FftSpec {
  std::vector<std::int64_t> shape;  ///< One to three sizes, the slowest first.
  std::int64_t batch = 1;

  /// An upper bound on the device memory that the plan holds, for `Plan::scratch_bytes`.
  [[nodiscard]] std::size_t workspace_bytes() const;
};

/// Transforms in place, in order with the task's launches, and without normalisation.
class Fft {
 public:
  virtual ~Fft() = default;
  virtual void forward(void* data) = 0;
  virtual void inverse(void* data) = 0;
};

}  // namespace kiln
