#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <string>

#include "crew/crew.hpp"

namespace kiln {

/// What joins the threads of one attempt at a pass, on this member and on the others. Safe across threads.
class PassLink {
 public:
  /// `name` keeps its messages apart from those of every other attempt.
  PassLink(Crew& crew, std::string name) : crew_(crew), name_(std::move(name)) {}

  [[nodiscard]] const Crew& crew() const { return crew_; }

  void post(int to, const std::string& topic, std::string message);
  std::optional<std::string> poll(int from, const std::string& topic);
  /// Waits for a message. Throws once the pass is cancelled.
  std::string await(int from, const std::string& topic);

  /// Gives the pass up, on all members.
  void cancel();
  /// Throws if another member has given it up.
  void check_others();

  /// Ends the present or the next `sleep`.
  void wake();
  void sleep(std::chrono::milliseconds longest);

 private:
  Crew& crew_;
  std::string name_;
  std::atomic<bool> is_cancelled_ = false;
  std::mutex mutex_;
  std::condition_variable woken_;
  bool is_woken_ = false;
};

}  // namespace kiln
