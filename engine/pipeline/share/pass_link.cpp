#include "pipeline/share/pass_link.hpp"

#include <utility>

#include "core/interrupt.hpp"

namespace kiln {

void PassLink::post(int to, const std::string& topic, std::string message) {
  crew_.post(to, name_ + topic, std::move(message));
}

std::optional<std::string> PassLink::poll(int from, const std::string& topic) {
  return crew_.take(from, name_ + topic, {});
}

std::string PassLink::await(int from, const std::string& topic) {
  while (!is_cancelled_) {
    if (auto message = crew_.take(from, name_ + topic, std::chrono::milliseconds(10)))
      return std::move(*message);
  }
  throw_interrupted();
}

void PassLink::cancel() {
  if (is_cancelled_.exchange(true)) return;
  for (int to = 0; to < crew_.size(); ++to) {
    if (to != crew_.member()) post(to, "cancel", {});
  }
}

void PassLink::check_others() {
  for (int from = 0; from < crew_.size(); ++from) {
    if (!poll(from, "cancel")) continue;
    is_cancelled_ = true;
    throw_interrupted();
  }
}

void PassLink::wake() {
  const std::lock_guard lock(mutex_);
  is_woken_ = true;
  woken_.notify_all();
}

void PassLink::sleep(std::chrono::milliseconds longest) {
  std::unique_lock lock(mutex_);
  woken_.wait_for(lock, longest, [&] { return is_woken_; });
  is_woken_ = false;
}

}  // namespace kiln
