#include "device/cpu/fiber_stack.hpp"

#include <sys/mman.h>

#include <atomic>
#include <cerrno>

#include "device/cpu/sanitized_stacks.hpp"
#include "kiln/error.hpp"

namespace kiln::cpu {
namespace {

// CUDA gives a thread up to 512 KiB of local memory. Only the pages that are touched cost anything.
constexpr std::size_t guard_bytes = std::size_t{64} * 1024;
constexpr std::size_t mapped_bytes = std::size_t{640} * 1024 + guard_bytes;

// A guard costs two of the 65,530 mappings that Linux allows a process, and every core may need 1,024 stacks.
constexpr int most_guards = 8192;
std::atomic<int> guards = 0;
std::atomic<std::size_t> stacks_made = 0;

}  // namespace

boost::context::stack_context FiberStack::allocate() {
  base_ = mmap(nullptr, mapped_bytes, PROT_READ | PROT_WRITE,
               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (base_ == MAP_FAILED) {
    throw Error(Status::out_of_memory, "cannot map a stack for a kernel's thread: " + system_message(errno));
  }
  madvise(base_, mapped_bytes, MADV_NOHUGEPAGE);
  guarded_ = guards < most_guards && mprotect(base_, guard_bytes, PROT_NONE) == 0;
  if (guarded_) ++guards;

  // Staggered, or the tops of all stacks would compete for a few sets of the cache.
  const std::size_t top = mapped_bytes - stacks_made++ % 64 * 768;
  boost::context::stack_context stack;
  stack.sp = static_cast<char*>(base_) + top;
  stack.size = top - guard_bytes;
  return stack;
}

void FiberStack::deallocate(boost::context::stack_context&) const noexcept {
  if (guarded_) --guards;
  forget_stack({base_, mapped_bytes});
  munmap(base_, mapped_bytes);
}

}  // namespace kiln::cpu
