#include "unlocked.hpp"

#include <nanobind/nanobind.h>

#include <atomic>
#include <chrono>
#include <exception>
#include <thread>

#include "core/stopwatch.hpp"

namespace kiln::python {
namespace nb = nanobind;
namespace {

constexpr double seconds_between_signal_checks = 0.05;

int threads_at_work = 0;  // Guarded by the interpreter's lock.
std::atomic<std::thread::id> exiting_thread;

bool must_stop() {
  const std::thread::id exiting = exiting_thread;
  return exiting != std::thread::id() && exiting != std::this_thread::get_id();
}

// It ends a thread without a word.
[[noreturn]] void raise_system_exit() {
  PyErr_SetNone(PyExc_SystemExit);
  throw nb::python_error();
}

class Unlocked {
 public:
  Unlocked() : state_((++threads_at_work, PyEval_SaveThread())) {}
  ~Unlocked() {
    PyEval_RestoreThread(state_);
    --threads_at_work;
  }
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;

  bool is_interrupted() {
    if (has_raised_ || must_stop()) return true;
    if (since_check_.seconds() < seconds_between_signal_checks) return false;
    PyEval_RestoreThread(state_);
    has_raised_ = PyErr_CheckSignals() != 0;
    state_ = PyEval_SaveThread();
    since_check_ = {};
    return has_raised_;
  }

 private:
  PyThreadState* state_;
  Stopwatch since_check_;
  bool has_raised_ = false;
};

}  // namespace

void run_unlocked(const std::function<void(const IsInterrupted&)>& work) {
  if (must_stop()) raise_system_exit();
  std::exception_ptr failure;
  try {
    Unlocked unlocked;
    work([&] { return unlocked.is_interrupted(); });
  } catch (const std::exception&) {
    failure = std::current_exception();
  }
  // Ctrl-C also reaches a compiler that is running, whose failure is then no news.
  if (PyErr_Occurred() != nullptr || (failure && PyErr_CheckSignals() != 0)) throw nb::python_error();
  if (must_stop()) raise_system_exit();
  if (failure) std::rethrow_exception(failure);
}

void stop_other_threads() {
  exiting_thread = std::this_thread::get_id();
  while (threads_at_work > 0) {
    const nb::gil_scoped_release unlocked;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

void forget_other_threads() { threads_at_work = 0; }

}  // namespace kiln::python
