// When an exception is thrown, AddressSanitizer must know which stack is in use. Other builds do nothing
// here.
#pragma once

#include <cstddef>

#if defined(__SANITIZE_ADDRESS__)
#define KILN_SANITIZES_ADDRESSES
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define KILN_SANITIZES_ADDRESSES
#endif
#endif

#ifdef KILN_SANITIZES_ADDRESSES
#include <sanitizer/asan_interface.h>
#endif

namespace kiln::cpu {

struct StackBounds {
  const void* bottom = nullptr;
  std::size_t size = 0;
};

#ifdef KILN_SANITIZES_ADDRESSES

/// Comes just before a switch, and notes the bounds of the stack that is left.
[[gnu::no_sanitize_address]] inline void announce_stack(const StackBounds& next, StackBounds& left) {
  void* fake_stack = nullptr;
  __sanitizer_start_switch_fiber(&fake_stack, next.bottom, next.size);
  __sanitizer_finish_switch_fiber(fake_stack, &left.bottom, &left.size);
}

/// The frames that never returned would otherwise stay marked in whatever is mapped there next.
inline void forget_stack(const StackBounds& stack) { ASAN_UNPOISON_MEMORY_REGION(stack.bottom, stack.size); }

#else

inline void announce_stack(const StackBounds& /*next*/, StackBounds& /*left*/) {}
inline void forget_stack(const StackBounds& /*stack*/) {}

#endif

}  // namespace kiln::cpu
