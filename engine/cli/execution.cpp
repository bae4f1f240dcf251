#include "cli/execution.hpp"

#include <cstdio>
#include <new>
#include <thread>

#include "cli/terminal.hpp"
#include "crew/finish.hpp"
#include "crew/thread_crew.hpp"
#include "kiln/error.hpp"

namespace kiln::cli {
namespace {

void with_engine(const Action& action, bool is_silent) {
  Terminal terminal(is_silent);
  Engine engine(terminal, default_plugin_path(), default_cache_folder());
  action(engine);
  if (std::fflush(stdout) != 0) fail("cannot write to the standard output");
}

// A rank that gets a signal may just be waiting for the others, so they must hear of it.
void spread_interruption(const std::stop_token& stop, const Engine& engine, Crew& ranks) {
  const std::string topic = "interruption";
  while (!engine.is_interrupted()) {
    if (stop.stop_requested()) return;
    for (int from = 0; from < ranks.size(); ++from) {
      if (ranks.take(from, topic, {})) return ask_for_interruption();
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  for (int to = 0; to < ranks.size(); ++to) ranks.post(to, topic, "");
}

void take_part(const SharedAction& action, Crew& ranks) {
  catch_interruptions(ranks.size() > 1);
  const auto act = [&](Engine& engine) {
    std::jthread herald;
    if (ranks.size() > 1) herald = std::jthread(spread_interruption, std::cref(engine), std::ref(ranks));
    action(engine, ranks);
  };
  with_engine(act, !ranks.leads());
}

}  // namespace

int run_alone(const Action& action) {
  with_engine(action, false);
  return 0;
}

int run_shared(const SharedAction& action, const std::optional<Launch>& launch) {
  if (!launch) {
    as_crew_of_threads({"this process"}, [&](Crew& alone) { take_part(action, alone); });
    return 0;
  }
  const std::unique_ptr<Ranks> ranks = join_ranks(*launch);
  const auto give_up = [&](const std::string& message) {
    complain(message);
    ranks->abort();
  };
  try {
    finish_together(
        *ranks, [&] { take_part(action, *ranks); }, give_up);
    return 0;
  } catch (const std::exception& error) {
    // Before any rank can leave, since the launcher then ends the others.
    if (ranks->leads()) complain(message_of(error));
    return exit_status_of(error);
  }
}

std::string message_of(const std::exception& error) {
  if (exit_status_of(error) == exit_interrupted) return "interrupted; no output was written";
  return dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? "out of host memory" : error.what();
}

int exit_status_of(const std::exception& error) {
  const auto* known = dynamic_cast<const Error*>(&error);
  const Status status = known != nullptr ? known->status() : Status::failure;
  if (status == Status::interrupted) return exit_interrupted;
  return status == Status::bad_input ? exit_bad_input : exit_failure;
}

}  // namespace kiln::cli
