#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "device/device.hpp"
#include "plugin/manifest.hpp"

namespace kiln::tune {

// Reading past an input gives NaNs. The outputs' bands differ, so that copying those NaNs shows too.
constexpr std::uint8_t nan_byte = 0xff;
constexpr std::uint8_t output_guard = 0xa5;

/// The memory that a variant gets for one port, between two bands that it must leave alone. A port in host
/// memory has a twin on the device, where it is prepared and inspected.
class GuardedArray {
 public:
  GuardedArray(Device& device, Stream& stream, Memory memory, std::size_t capacity, std::uint8_t guard);

  [[nodiscard]] void* on_device() const { return device_.as<std::byte>() + band_bytes; }
  [[nodiscard]] std::size_t capacity() const { return device_.bytes() - 2 * band_bytes; }
  /// Sets the bands around the first `bytes`, which are ready on the device. Returns the port's address.
  void* hand_out(std::size_t bytes);
  /// Brings the content back to the device, and tells whether the bands are as they were.
  bool take_back();
  /// The first byte of the bands that has changed, counted from the start of the content. Follows
  /// `take_back`.
  std::optional<std::int64_t> stray_byte();

 private:
  static constexpr std::size_t band_bytes = std::size_t{64} << 10;

  Stream& stream_;
  std::uint8_t guard_;
  Buffer device_;
  Buffer host_;
  std::size_t bytes_ = 0;
};

}  // namespace kiln::tune
