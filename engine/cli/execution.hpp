// Carries a command out, in this process or on all ranks, and tells how it ended.
#pragma once

#include <exception>
#include <functional>
#include <optional>
#include <string>

#include "crew/launcher.hpp"
#include "pipeline/engine.hpp"

namespace kiln::cli {

constexpr int exit_failure = 1;
constexpr int exit_bad_input = 2;
constexpr int exit_interrupted = 130;

using Action = std::function<void(Engine&)>;
using SharedAction = std::function<void(Engine&, Crew& ranks)>;

// Both return the exit status, or throw a failure that is still to be printed.
int run_alone(const Action& action);
/// Only the first rank prints, and all get the same status.
int run_shared(const SharedAction& action, const std::optional<Launch>& launch);

std::string message_of(const std::exception& error);
int exit_status_of(const std::exception& error);

}  // namespace kiln::cli
