// A build without Boost.Context runs only kernels whose threads never wait.
#include "device/cpu/blocks.hpp"
#include "device/cpu/cpu_device.hpp"
#include "kiln/error.hpp"

namespace kiln {

bool cpu_has_fibers() { return false; }

namespace cpu {
namespace {

struct Scheduler {
  std::string_view kernel;
  BlockCursor cursor;
};

template <class Result, class... Arguments>
Result cannot_wait(void* scheduler, Arguments...) {
  fail(
      "kernel {} has a barrier or a warp operation, which the CPU back end cannot run because this build of "
      "Kiln was made without Boost.Context; install it and build again",
      static_cast<Scheduler*>(scheduler)->kernel);
}

void trap(void* scheduler, int thread, const char* cause) {
  static_cast<Scheduler*>(scheduler)->cursor.fault(thread, cause);
}

constexpr Callbacks callbacks = {cannot_wait, cannot_wait, cannot_wait, cannot_wait, cannot_wait, trap};

}  // namespace

void run_blocks(const Launch& launch, std::int64_t begin, std::int64_t end) {
  Scheduler scheduler{launch.kernel, {launch, begin, end, callbacks, &scheduler}};
  do {
    scheduler.cursor.run_threads(0);
  } while (scheduler.cursor.advance());
}

}  // namespace cpu
}  // namespace kiln
