// Copies into shared memory that run behind the arithmetic, and a barrier to go with them. For sm_80 and
// later.
#pragma once

namespace kiln {

/// A place in dynamic shared memory. Add byte offsets to it.
using SharedAddress = uint32_t;

__device__ SharedAddress shared_address(const void* pointer);

/// Starts copying 16 aligned bytes, if `wanted`.
__device__ void copy_16_async(SharedAddress to, const void* from, bool wanted);
/// Closes a group of this thread's copies, which may be empty.
__device__ void commit_copies();
/// Waits until at most `Pending` of this thread's groups are unfinished.
template <int Pending>
__device__ void wait_for_copies();

/// A barrier in dynamic shared memory, at which some threads arrive and any may wait.
class SplitBarrier {
 public:
  /// With the arrivals that end a phase. By one thread, with a `__syncthreads` before any other use.
  __device__ void initialize(int arrivals);
  /// No thread may arrive twice in one phase.
  __device__ void arrive();
  /// Until `phase`, counted from 0, has ended. The next must not end before this returns.
  __device__ void wait(int phase);

 private:
  uint64_t state_;
};

#if KILN_CUDA

__device__ __forceinline__ SharedAddress shared_address(const void* pointer) {
  return static_cast<SharedAddress>(__cvta_generic_to_shared(pointer));
}

// The condition is a predicate, since under a branch the compiler would work out each address anew.
__device__ __forceinline__ void copy_16_async(SharedAddress to, const void* from, bool wanted) {
  asm volatile(
      "{ .reg .pred wanted; setp.ne.b32 wanted, %2, 0; @wanted cp.async.cg.shared.global [%0], [%1], 16; }" ::
          "r"(to),
      "l"(from), "r"(static_cast<int>(wanted))
      : "memory");
}

__device__ __forceinline__ void commit_copies() { asm volatile("cp.async.commit_group;" ::: "memory"); }

template <int Pending>
__device__ void wait_for_copies() {
  asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
}

__device__ __forceinline__ void SplitBarrier::initialize(int arrivals) {
  asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(shared_address(&state_)), "r"(arrivals) : "memory");
}

__device__ __forceinline__ void SplitBarrier::arrive() {
  asm volatile("{ .reg .b64 token; mbarrier.arrive.shared.b64 token, [%0]; }" ::"r"(shared_address(&state_))
               : "memory");
}

// Since sm_90 a waiting warp can sleep instead of polling.
#if __CUDA_ARCH__ >= 900
#define KILN_BARRIER_POLL "mbarrier.try_wait"
#else
#define KILN_BARRIER_POLL "mbarrier.test_wait"
#endif

__device__ __forceinline__ void SplitBarrier::wait(int phase) {
  asm volatile("{ .reg .pred done;\nagain: " KILN_BARRIER_POLL
               ".parity.shared.b64 done, [%0], %1;\n"
               "@!done bra.uni again; }" ::"r"(shared_address(&state_)),
               "r"(phase & 1)
               : "memory");
}

#else

inline SharedAddress shared_address(const void* pointer) {
  return static_cast<const char*>(pointer) - reinterpret_cast<const char*>(cpu::dynamic_shared());
}

namespace cpu {
inline char* shared_pointer(SharedAddress address) {
  return reinterpret_cast<char*>(dynamic_shared()) + address;
}
}  // namespace cpu

// The twin copies at once: the earliest that a GPU might.
inline void copy_16_async(SharedAddress to, const void* from, bool wanted) {
  if (wanted) memcpy(cpu::shared_pointer(to), from, 16);
}
inline void commit_copies() {}
template <int Pending>
inline void wait_for_copies() {}

// The state is the count of arrivals so far, above 16 bits for those of one phase.
inline void SplitBarrier::initialize(int arrivals) { state_ = arrivals; }

inline void SplitBarrier::arrive() { state_ += 65536; }

inline void SplitBarrier::wait(int phase) {
  const volatile uint64_t& state = state_;
  while (state / 65536 < (phase + 1) * (state % 65536)) cpu::yield();
}

#endif

}  // namespace kiln
