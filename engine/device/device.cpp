#include "device/device.hpp"

#include <algorithm>
#include <limits>
#include <mutex>

#include "kiln/error.hpp"
#include "kiln/text.hpp"

namespace kiln {
namespace {

constexpr std::array<std::int64_t, 3> max_grid = {2147483647, 65535, 65535};
constexpr std::array<std::int64_t, 3> max_block = {1024, 1024, 64};
constexpr std::int64_t max_threads = 1024;
constexpr std::int64_t max_shared_bytes = std::int64_t{227} * 1024;  // The most that any GPU gives a block.

std::string describe(Argument::Kind kind, std::size_t size) {
  switch (kind) {
    case Argument::Kind::pointer:
      return "a pointer";
    case Argument::Kind::integer:
      return fmt::format("an integer of {} bits", size * 8);
    case Argument::Kind::real:
      return fmt::format("a floating-point number of {} bits", size * 8);
    case Argument::Kind::record:
      break;
  }
  return fmt::format("a record of {} bytes", size);
}

void check_arguments(const Function& function, std::span<const Argument> arguments) {
  const auto& parameters = function.parameters();
  if (parameters.size() != arguments.size()) {
    refuse("kernel {} takes {} argument{}, but was given {}", function.name(), parameters.size(),
           parameters.size() == 1 ? "" : "s", arguments.size());
  }
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const auto [kind, size] = parameters[i];
    if (kind == arguments[i].kind() && size == arguments[i].size()) continue;
    refuse("kernel {}: argument {} must be {}, but is {}", function.name(), i + 1, describe(kind, size),
           describe(arguments[i].kind(), arguments[i].size()));
  }
}

void check_shape(const Function& function, const LaunchShape& shape) {
  const auto check = [&](std::string_view what, std::int64_t value, std::int64_t least, std::int64_t most) {
    if (value >= least && value <= most) return;
    refuse("kernel {}: {} is {}, but must be from {} to {}", function.name(), what, value, least, most);
  };
  constexpr std::array grid_names = {"grid x", "grid y", "grid z"};
  constexpr std::array block_names = {"block x", "block y", "block z"};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    check(grid_names[axis], shape.grid[axis], 0, max_grid[axis]);
    check(block_names[axis], shape.block[axis], 1, max_block[axis]);
  }
  check("the number of threads in a block", shape.block[0] * shape.block[1] * shape.block[2], 1, max_threads);
  check("the dynamic shared memory in bytes", shape.shared_bytes, 0, max_shared_bytes);
}

}  // namespace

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
  check_arguments(function, arguments);
  check_shape(function, shape);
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
