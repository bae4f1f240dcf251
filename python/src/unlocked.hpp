// Work without the interpreter's lock, which Ctrl-C and the interpreter's exit can end.
#pragma once

#include <functional>

#include "call/call.hpp"

namespace kiln::python {

/// `work` must not touch Python's objects. What a signal's handler raises meanwhile is raised from here.
void run_unlocked(const std::function<void(const IsInterrupted&)>& work);

/// For the interpreter's exit: ends the work of all other threads, and lets them begin no more. A thread that
/// asked for the lock later would be killed in the midst of C++ code.
void stop_other_threads();
/// For the child of a fork, which has no other threads.
void forget_other_threads();

}  // namespace kiln::python
