#pragma once

#include <cstddef>
#include <mutex>

#include "device/device.hpp"

namespace kiln {

/// Copies between a device and ordinary host memory. Large copies go through pinned memory on several
/// threads, which is some times faster than the driver's way. Safe across threads.
class Staging {
 public:
  explicit Staging(Device& device) : device_(device) {}

  /// As `Stream::upload`.
  void upload(Stream& stream, void* device, const void* host, std::size_t bytes);
  /// Waits for the data.
  void download(Stream& stream, void* host, const void* device, std::size_t bytes);
  void release();

 private:
  /// Chunks take turns in two halves, so that one travels while the other is copied.
  std::byte* room_for_chunk_at(std::size_t offset);

  Device& device_;
  std::mutex mutex_;
  Buffer pinned_;
};

}  // namespace kiln
