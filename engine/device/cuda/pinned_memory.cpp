#include "device/cuda/pinned_memory.hpp"

#include <sys/mman.h>

#include "kiln/array.hpp"
#include "kiln/error.hpp"
#include "kiln/parts.hpp"
#include "kiln/text.hpp"

namespace kiln::cuda {
namespace {

constexpr std::int64_t huge_page = std::int64_t{2} << 20;

// The driver's own allocation clears and pins small pages on one thread. Empty if the system refuses.
Buffer pin_huge_pages(const Context& context, std::size_t bytes) {
  const Driver& driver = context.enter();
  const std::int64_t pages = ceil_div(static_cast<std::int64_t>(bytes), huge_page);
  const std::size_t room_bytes = (pages + 1) * huge_page;
  void* room = mmap(nullptr, room_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (room == MAP_FAILED) return {};
  auto* memory = reinterpret_cast<char*>(round_up(reinterpret_cast<std::intptr_t>(room), huge_page));
  madvise(room, room_bytes, MADV_HUGEPAGE);
  madvise(room, room_bytes, MADV_DONTFORK);
  parallel_for(pages, [&](std::size_t page) { memory[page * huge_page] = 0; });
  if (driver.cuMemHostRegister(memory, pages * huge_page, CU_MEMHOSTREGISTER_PORTABLE) != CUDA_SUCCESS) {
    munmap(room, room_bytes);
    return {};
  }
  const auto release = [context, room, room_bytes](void* pinned) {
    context.enter_idle().cuMemHostUnregister(pinned);
    munmap(room, room_bytes);
  };
  return {{memory, release}, bytes};
}

}  // namespace

Buffer allocate_pinned(const Context& context, std::size_t bytes) {
  if (bytes == 0) return {};
  if (bytes >= 4 * huge_page) {
    if (Buffer buffer = pin_huge_pages(context, bytes); buffer.data() != nullptr) return buffer;
  }
  void* memory = nullptr;
  check(context.enter().cuMemHostAlloc(&memory, bytes, CU_MEMHOSTALLOC_PORTABLE),
        fmt::format("cannot pin {} of host memory", format_bytes(bytes)));
  const auto release = [context](void* pinned) { context.enter_idle().cuMemFreeHost(pinned); };
  return {{memory, release}, bytes};
}

}  // namespace kiln::cuda
