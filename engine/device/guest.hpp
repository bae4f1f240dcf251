// For an engine that is the guest of a program which uses the device too, with streams of its own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "device/device.hpp"

namespace kiln {

/// CUDA's handle for a stream that belongs to the calling thread.
constexpr std::uintptr_t stream_of_this_thread = 2;

/// One of the program's streams, by CUDA's handle. Nothing waits for the work on it when the result goes.
/// While the result lasts, the thread may use this device; it is then back on the one that it had.
std::unique_ptr<Stream> borrow_stream(Device& device, std::uintptr_t handle = stream_of_this_thread);

/// Memory for the work on one stream, from a pool. It may go while that work is still queued, but not after
/// the stream.
Buffer allocate_for(Device& device, Stream& stream, std::size_t bytes);

/// Hands the pool's idle memory back to the system.
void release_pool(Device& device);

/// The back end's half of the above. A device whose streams do all work at once needs none.
class QueueingDevice : public Device {
 public:
  virtual std::unique_ptr<Stream> borrow_stream(std::uintptr_t handle) = 0;
  virtual Buffer allocate_for(Stream& stream, std::size_t bytes) = 0;
  virtual void release_pool() = 0;
};

}  // namespace kiln
