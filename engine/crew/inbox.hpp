#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

namespace kiln {

/// The messages that wait for one member of a crew. Safe across threads.
class Inbox {
 public:
  void deliver(int from, const std::string& topic, std::string message);
  /// Unset if none arrives in time.
  std::optional<std::string> take(int from, const std::string& topic, std::chrono::milliseconds patience);

 private:
  std::mutex mutex_;
  std::condition_variable arrived_;
  std::map<std::pair<int, std::string>, std::deque<std::string>> queues_;  // None is empty.
};

}  // namespace kiln
