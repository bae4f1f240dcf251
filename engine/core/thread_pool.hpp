#pragma once

#include <atomic>
#include <cstdint>
#include <functional>

namespace kiln {

/// Spreads loops over threads that it starts as they are needed, and keeps. Several threads may run loops at
/// once, and a forked process may go on using it.
class ThreadPool {
 public:
  using Body = std::function<void(std::int64_t begin, std::int64_t end)>;

  /// A loop has up to `threads_a_loop` threads, its caller's among them. All loops share `most_helpers`.
  ThreadPool(int threads_a_loop, int most_helpers);
  ~ThreadPool();

  /// Covers [0, count) with ranges of at least `grain` items but for the last, and works on them too. The
  /// first exception drops the ranges not yet begun, and is thrown here once the others have ended.
  void for_ranges(std::int64_t count, std::int64_t grain, const Body& body);

 private:
  struct Loop;
  class Helpers;

  Helpers& helpers();

  int threads_a_loop_;
  int most_helpers_;
  std::atomic<Helpers*> helpers_ = nullptr;
};

}  // namespace kiln
