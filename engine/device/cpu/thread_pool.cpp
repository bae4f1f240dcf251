#include "device/cpu/thread_pool.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <system_error>

namespace kiln::cpu {

struct ThreadPool::Loop {
  const Body& body;
  std::int64_t count;
  std::int64_t chunk;
  std::atomic<std::int64_t> next = 0;
  int working = 0;
  std::exception_ptr error = nullptr;

  std::exception_ptr drain() try {
    for (std::int64_t begin = next.fetch_add(chunk); begin < count; begin = next.fetch_add(chunk)) {
      body(begin, std::min(begin + chunk, count));
    }
    return nullptr;
  } catch (...) {
    next = count;
    return std::current_exception();
  }
};

ThreadPool::ThreadPool(int cores) : cores_(cores) {
  try {
    for (int i = 1; i < cores; ++i) workers_.emplace_back([this] { serve(); });
  } catch (const std::system_error&) {
    // Login nodes limit the number of threads; those that started are enough.
    cores_ = static_cast<int>(workers_.size()) + 1;
  }
}

ThreadPool::~ThreadPool() {
  const std::lock_guard lock(mutex_);
  stopping_ = true;
  has_work_.notify_all();
}

void ThreadPool::for_ranges(std::int64_t count, std::int64_t grain, const Body& body) {
  if (count == 0) return;
  if (count <= grain) return body(0, count);
  // Many ranges for each core, since items differ in cost and cores have other work.
  constexpr std::int64_t ranges_per_core = 32;
  Loop loop{body, count, std::max(grain, count / (cores_ * ranges_per_core))};
  std::unique_lock lock(mutex_);
  loops_.push_back(&loop);
  has_work_.notify_all();
  work_on(loop, lock);
  loop_left_.wait(lock, [&] { return loop.working == 0; });
  if (loop.error) std::rethrow_exception(loop.error);
}

void ThreadPool::serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    has_work_.wait(lock, [this] { return stopping_ || !loops_.empty(); });
    if (stopping_) return;
    work_on(*loops_.front(), lock);
  }
}

void ThreadPool::work_on(Loop& loop, std::unique_lock<std::mutex>& lock) {
  ++loop.working;
  lock.unlock();
  const std::exception_ptr error = loop.drain();
  lock.lock();
  if (!loop.error) loop.error = error;
  std::erase(loops_, &loop);
  if (--loop.working == 0) loop_left_.notify_all();
}

}  // namespace kiln::cpu
