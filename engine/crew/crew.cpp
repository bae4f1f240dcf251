#include "crew/crew.hpp"

#include <algorithm>
#include <new>

#include "core/stopwatch.hpp"
#include "crew/finish.hpp"
#include "kiln/error.hpp"
#include "kiln/state.hpp"

namespace kiln {
namespace {

// Empty if the work succeeds.
std::string outcome_of(const std::function<void()>& work, const std::string& member) {
  State failure;
  const auto describe = [&](Status status, const char* message) {
    failure.put("status", status);
    failure.put_bytes("message", message);
    failure.put_bytes("member", member);
  };
  try {
    work();
  } catch (const Error& error) {
    describe(error.status(), error.what());
  } catch (const std::bad_alloc&) {
    describe(Status::out_of_memory, "out of host memory");
  } catch (const std::exception& error) {
    describe(Status::failure, error.what());
  }
  return failure.pack();
}

void throw_if_any_failed(const std::vector<std::string>& outcomes) {
  std::vector<State> failures;
  for (const std::string& outcome : outcomes) {
    if (!outcome.empty()) failures.push_back(State::unpack(outcome));
  }
  if (failures.empty()) return;

  // Members give up as if interrupted when another fails, so any other failure is the cause.
  const auto is_interruption = [](const State& failure) {
    return failure.get<Status>("status") == Status::interrupted;
  };
  const State& cause = *std::ranges::min_element(failures, {}, is_interruption);
  const std::string& message = cause.bytes("message");
  const std::string& member = cause.bytes("member");
  const auto is_same = [&](const State& failure) { return failure.bytes("message") == message; };
  const bool is_common =
      is_interruption(cause) || std::ranges::count_if(failures, is_same) == std::ssize(outcomes);
  throw Error(cause.get<Status>("status"), is_common || member.empty() ? message : member + ": " + message);
}

}  // namespace

std::vector<std::string> all_gather(Crew& crew, const std::string& message) {
  const std::string topic = "gather";
  for (int to = 0; to < crew.size(); ++to) crew.post(to, topic, message);
  std::vector<std::string> messages;
  while (std::ssize(messages) < crew.size()) {
    auto next = crew.take(static_cast<int>(messages.size()), topic, std::chrono::seconds(1));
    if (next) messages.push_back(std::move(*next));
  }
  return messages;
}

void together(Crew& crew, const std::function<void()>& work) {
  if (crew.size() == 1) return work();
  throw_if_any_failed(all_gather(crew, outcome_of(work, crew.name())));
}

void finish_together(Crew& crew, const std::function<void()>& work,
                     const std::function<void(const std::string&)>& give_up, double patience_seconds) {
  if (crew.size() == 1) return work();
  // A topic of its own, since the others may be waiting in `all_gather`.
  const std::string topic = "finish";
  const std::string own = outcome_of(work, crew.leads() ? "" : crew.name());
  for (int to = 0; to < crew.size(); ++to) crew.post(to, topic, own);
  const Stopwatch waited;
  std::vector<std::string> outcomes;
  while (std::ssize(outcomes) < crew.size()) {
    if (auto next = crew.take(static_cast<int>(outcomes.size()), topic, std::chrono::milliseconds(50))) {
      outcomes.push_back(std::move(*next));
    } else if (!own.empty() && waited.seconds() > patience_seconds) {
      give_up(crew.name() + ": " + State::unpack(own).bytes("message"));
    }
  }
  throw_if_any_failed(outcomes);
}

}  // namespace kiln
