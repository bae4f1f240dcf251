#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace kiln::cpu {

/// Spreads loops over the cores. Several threads may run loops at once.
class ThreadPool {
 public:
  using Body = std::function<void(std::int64_t begin, std::int64_t end)>;

  explicit ThreadPool(int cores);
  ~ThreadPool();

  /// Covers [0, count) with ranges of at least `grain` items but for the last, and works on them too. The
  /// first exception drops the ranges not yet begun, and is thrown here once the others have ended.
  void for_ranges(std::int64_t count, std::int64_t grain, const Body& body);

 private:
  struct Loop;

  void serve();
  void work_on(Loop& loop, std::unique_lock<std::mutex>& lock);

  int cores_;
  std::mutex mutex_;
  std::condition_variable has_work_;
  std::condition_variable loop_left_;
  std::vector<Loop*> loops_;  ///< Those that may have items left.
  bool stopping_ = false;
  std::vector<std::jthread> workers_;
};

}  // namespace kiln::cpu
