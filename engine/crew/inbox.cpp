#include "crew/inbox.hpp"

namespace kiln {

void Inbox::deliver(int from, const std::string& topic, std::string message) {
  const std::lock_guard lock(mutex_);
  queues_[{from, topic}].push_back(std::move(message));
  arrived_.notify_all();
}

std::optional<std::string> Inbox::take(int from, const std::string& topic,
                                       std::chrono::milliseconds patience) {
  const std::pair key{from, topic};
  std::unique_lock lock(mutex_);
  if (!arrived_.wait_for(lock, patience, [&] { return queues_.contains(key); })) return std::nullopt;
  auto& queue = queues_.at(key);
  std::string message = std::move(queue.front());
  queue.pop_front();
  if (queue.empty()) queues_.erase(key);
  return message;
}

}  // namespace kiln
