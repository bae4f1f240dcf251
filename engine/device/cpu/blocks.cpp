#include "device/cpu/blocks.hpp"

#include <array>
#include <cstring>
#include <memory>

#include "device/common_rules.hpp"
#include "kiln/error.hpp"

namespace kiln::cpu {
namespace {

constexpr unsigned char poison = 0xff;  // NaN in every floating-point type.
constexpr std::size_t margin_bytes = 256;

// Kernels keep this address, so it lasts as long as the thread. `Stream::launch` has checked the size.
void* shared_memory_of_this_thread() {
  struct alignas(1024) Memory {
    std::array<unsigned char, max_shared_bytes + margin_bytes> bytes;
  };
  thread_local const std::unique_ptr<Memory> memory(new Memory);
  return memory->bytes.data();
}

Extent to_extent(const std::array<std::int64_t, 3>& sizes) {
  return {static_cast<unsigned>(sizes[0]), static_cast<unsigned>(sizes[1]), static_cast<unsigned>(sizes[2])};
}

Extent position_in(const Extent& sizes, std::int64_t index) {
  return to_extent({index % sizes.x, index / sizes.x % sizes.y, index / sizes.x / sizes.y});
}

std::string to_string(const Extent& at) { return fmt::format("({}, {}, {})", at.x, at.y, at.z); }

}  // namespace

BlockCursor::BlockCursor(const Launch& launch, std::int64_t begin, std::int64_t end,
                         const Callbacks& callbacks, void* scheduler)
    : launch_(launch), remaining_(end - begin) {
  const Extent grid = to_extent(launch.shape.grid);
  const Extent size = to_extent(launch.shape.block);
  block_ = {position_in(grid, begin),       size,       grid,     launch.arguments.data(),
            shared_memory_of_this_thread(), &callbacks, scheduler};
  thread_count_ = static_cast<int>(size.x * size.y * size.z);
  poison_shared_memory();
}

bool BlockCursor::advance() {
  // A launch without dynamic shared memory is checked once a range, since its blocks may be tiny.
  const bool is_last = --remaining_ == 0;
  if (is_last || launch_.shape.shared_bytes != 0) check_shared_memory();
  if (is_last) return false;
  if (launch_.shape.shared_bytes != 0) poison_shared_memory();
  if (++block_.index.x < block_.grid.x) return true;
  block_.index.x = 0;
  if (++block_.index.y < block_.grid.y) return true;
  block_.index.y = 0;
  ++block_.index.z;
  return true;
}

void BlockCursor::poison_shared_memory() const {
  std::memset(block_.dynamic_shared, poison, launch_.shape.shared_bytes + margin_bytes);
}

void BlockCursor::check_shared_memory() const {
  const auto* margin = static_cast<const unsigned char*>(block_.dynamic_shared) + launch_.shape.shared_bytes;
  if (margin[0] == poison && std::memcmp(margin, margin + 1, margin_bytes - 1) == 0) return;
  fault(fmt::format("it wrote past its {} bytes of dynamic shared memory", launch_.shape.shared_bytes));
}

void BlockCursor::fault(std::string_view cause) const {
  throw Error(Status::device_fault, fmt::format("kernel {} failed in block {}: {}", launch_.kernel,
                                                to_string(block_.index), cause));
}

void BlockCursor::fault(int thread, std::string_view cause) const {
  fault(fmt::format("thread {}: {}", to_string(position_in(block_.size, thread)), cause));
}

}  // namespace kiln::cpu
