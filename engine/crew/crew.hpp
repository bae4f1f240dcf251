// Those who share one run: threads that have a GPU each, or the ranks of an MPI job. Member 0 leads.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace kiln {

/// One member's link to the others. Safe across threads.
class Crew {
 public:
  virtual ~Crew() = default;

  [[nodiscard]] virtual int size() const = 0;
  [[nodiscard]] virtual int member() const = 0;
  [[nodiscard]] bool leads() const { return member() == 0; }
  /// Whether all members are in this process.
  [[nodiscard]] virtual bool shares_memory() const = 0;
  /// What messages call this member, such as "rank 2 on node7".
  [[nodiscard]] virtual std::string name() const = 0;

  /// Never waits. Messages of one sender and topic arrive in order. A member may post to itself.
  virtual void post(int to, const std::string& topic, std::string message) = 0;
  /// Unset if none arrives in time.
  virtual std::optional<std::string> take(int from, const std::string& topic,
                                          std::chrono::milliseconds patience) = 0;
};

// Every member must make these calls, and in the same order.

/// Gives each member the messages of all, by member.
std::vector<std::string> all_gather(Crew& crew, const std::string& message);

/// Does `work`, and waits for the others to do theirs. If any fails, all throw the same `Error`, which names
/// the member unless all met it.
void together(Crew& crew, const std::function<void()>& work);

}  // namespace kiln
