#include "core/thread_pool.hpp"

#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include "kiln/array.hpp"

namespace kiln {

struct ThreadPool::Loop {
  const Body& body;
  std::int64_t count;
  std::int64_t chunk;
  int most_threads;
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

/// The threads of one process.
class ThreadPool::Helpers {
 public:
  explicit Helpers(int most) : most_(most) {}
  ~Helpers() {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
    has_work_.notify_all();
  }

  [[nodiscard]] bool are_here() const { return process_ == getpid(); }

  void run(Loop& loop) {
    std::unique_lock lock(mutex_);
    loops_.push_back(&loop);
    start_enough();
    has_work_.notify_all();
    work_on(loop, lock);
    loop_left_.wait(lock, [&] { return loop.working == 0; });
  }

 private:
  void start_enough() try {
    int wanted = 0;
    for (const Loop* loop : loops_) wanted += loop->most_threads - 1;
    while (std::ssize(threads_) < std::min(wanted, most_)) threads_.emplace_back([this] { serve(); });
  } catch (const std::system_error&) {
    // Login nodes limit the number of threads; those that started are enough.
    most_ = static_cast<int>(threads_.size());
  }

  void serve() {
    std::unique_lock lock(mutex_);
    while (!stopping_) {
      const auto loop =
          std::ranges::find_if(loops_, [](const Loop* one) { return one->working < one->most_threads; });
      loop == loops_.end() ? has_work_.wait(lock) : work_on(**loop, lock);
    }
  }

  void work_on(Loop& loop, std::unique_lock<std::mutex>& lock) {
    ++loop.working;
    lock.unlock();
    std::exception_ptr error = loop.drain();
    lock.lock();
    if (!loop.error) loop.error = std::move(error);
    std::erase(loops_, &loop);
    if (--loop.working == 0) loop_left_.notify_all();
  }

  const pid_t process_ = getpid();
  int most_;
  std::mutex mutex_;
  std::condition_variable has_work_;
  std::condition_variable loop_left_;
  std::vector<Loop*> loops_;  ///< Those that may have items left.
  bool stopping_ = false;
  std::vector<std::jthread> threads_;
};

ThreadPool::ThreadPool(int threads_a_loop, int most_helpers)
    : threads_a_loop_(threads_a_loop), most_helpers_(most_helpers) {}

ThreadPool::~ThreadPool() {
  if (const Helpers* own = helpers_; own != nullptr && own->are_here()) delete own;
}

// A forked process has none of its parent's threads, and can neither wake nor join them, so it lets them be.
ThreadPool::Helpers& ThreadPool::helpers() {
  Helpers* known = helpers_;
  if (known != nullptr && known->are_here()) return *known;
  auto fresh = std::make_unique<Helpers>(most_helpers_);
  return helpers_.compare_exchange_strong(known, fresh.get()) ? *fresh.release() : *known;
}

void ThreadPool::for_ranges(std::int64_t count, std::int64_t grain, const Body& body) {
  if (count == 0) return;
  if (count <= grain) return body(0, count);
  // Many ranges for each thread, since items differ in cost and cores have other work.
  constexpr std::int64_t ranges_a_thread = 32;
  const std::int64_t chunk = std::max(grain, count / (threads_a_loop_ * ranges_a_thread));
  Loop loop{body, count, chunk,
            static_cast<int>(std::min<std::int64_t>(threads_a_loop_, ceil_div(count, chunk)))};
  helpers().run(loop);
  if (loop.error) std::rethrow_exception(loop.error);
}

}  // namespace kiln
