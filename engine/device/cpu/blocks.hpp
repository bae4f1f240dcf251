// Runs the blocks of a launch on one system thread.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "device/device.hpp"
#include "kiln/device/cpu/abi.cuh"

namespace kiln::cpu {

struct Launch {
  std::string_view kernel;
  RunThreads run_threads;
  LaunchShape shape;
  std::span<const void* const> arguments;
};

/// Runs the blocks whose linear indices are in [begin, end). It has two definitions, with fibers and without.
void run_blocks(const Launch& launch, std::int64_t begin, std::int64_t end);

/// Steps through such a range, and gives each block poisoned dynamic shared memory.
class BlockCursor {
 public:
  BlockCursor(const Launch& launch, std::int64_t begin, std::int64_t end, const Callbacks& callbacks,
              void* scheduler);

  [[nodiscard]] int thread_count() const { return thread_count_; }
  void run_threads(int first) const { launch_.run_threads(&block_, first); }
  /// Ends this block, and goes to the next if there is one.
  bool advance();

  /// Throws `Status::device_fault`, naming the kernel and the block.
  [[noreturn]] void fault(std::string_view cause) const;
  [[noreturn]] void fault(int thread, std::string_view cause) const;

 private:
  void poison_shared_memory() const;
  void check_shared_memory() const;

  const Launch& launch_;
  Block block_{};
  std::int64_t remaining_;
  int thread_count_;
};

}  // namespace kiln::cpu
