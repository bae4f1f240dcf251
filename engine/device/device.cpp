#include "device/device.hpp"

#include <algorithm>
#include <limits>
#include <mutex>

#include "device/common_rules.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"

namespace kiln {

void Stream::upload_rows(const StridedBytes& device, const void* host) {
  for (std::size_t row = 0; row < device.rows; ++row) {
    upload(static_cast<std::byte*>(device.data) + row * device.pitch,
           static_cast<const std::byte*>(host) + row * device.row_bytes, device.row_bytes);
  }
}

void Stream::download_rows(void* host, const StridedBytes& device) {
  for (std::size_t row = 0; row < device.rows; ++row) {
    download(static_cast<std::byte*>(host) + row * device.row_bytes,
             static_cast<const std::byte*>(device.data) + row * device.pitch, device.row_bytes);
  }
}

void Stream::copy_rows(const StridedBytes& to, const StridedBytes& from) {
  for (std::size_t row = 0; row < to.rows; ++row)
    copy(static_cast<std::byte*>(to.data) + row * to.pitch,
         static_cast<std::byte*>(from.data) + row * from.pitch, to.row_bytes);
}

void Stream::launch(const Function& function, const LaunchShape& shape, std::span<const Argument> arguments) {
  check_launch(function, shape, arguments);
  if (std::ranges::count(shape.grid, 0) == 0) enqueue(function, shape, arguments);
}

struct Device::Ledger {
  std::mutex mutex;
  std::size_t limit = std::numeric_limits<std::size_t>::max();
  std::size_t used = 0;
  std::size_t peak = 0;

  void reserve(std::size_t bytes) {
    const std::lock_guard lock(mutex);
    if (bytes > limit - std::min(used, limit)) {
      throw Error(Status::out_of_memory,
                  fmt::format("cannot allocate {} on the device: {} are in use and the limit is {}",
                              format_bytes(bytes), format_bytes(used), format_bytes(limit)));
    }
    used += bytes;
  }

  void release(std::size_t bytes) {
    const std::lock_guard lock(mutex);
    used -= bytes;
  }

  void note_peak() {
    const std::lock_guard lock(mutex);
    peak = std::max(peak, used);
  }
};

Device::Device() : ledger_(std::make_shared<Ledger>()) {}

Buffer Device::allocate(std::size_t bytes) {
  if (bytes == 0) return {};
  ledger_->reserve(bytes);
  // From here on the reservation is returned whether the back end throws or the last copy goes.
  const std::shared_ptr<Buffer> owner(new Buffer, [ledger = ledger_, bytes](const Buffer* buffer) {
    delete buffer;
    ledger->release(bytes);
  });
  *owner = allocate_unaccounted(bytes);
  ledger_->note_peak();
  return {std::shared_ptr<void>(owner, owner->data()), bytes};
}

void Device::set_memory_limit(std::size_t bytes) {
  const std::lock_guard lock(ledger_->mutex);
  ledger_->limit = bytes;
  ledger_->peak = ledger_->used;
}

std::size_t Device::peak_bytes() const {
  const std::lock_guard lock(ledger_->mutex);
  return ledger_->peak;
}

}  // namespace kiln
