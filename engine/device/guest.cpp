#include "device/guest.hpp"

namespace kiln {

std::unique_ptr<Stream> borrow_stream(Device& device, std::uintptr_t handle) {
  auto* queueing = dynamic_cast<QueueingDevice*>(&device);
  return queueing != nullptr ? queueing->borrow_stream(handle) : device.make_stream();
}

Buffer allocate_for(Device& device, Stream& stream, std::size_t bytes) {
  auto* queueing = dynamic_cast<QueueingDevice*>(&device);
  return queueing != nullptr ? queueing->allocate_for(stream, bytes) : device.allocate(bytes);
}

void release_pool(Device& device) {
  if (auto* queueing = dynamic_cast<QueueingDevice*>(&device)) queueing->release_pool();
}

}  // namespace kiln
