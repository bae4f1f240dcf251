#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace kiln {

/// Why something failed. Callers branch on this, never on a message's text.
enum class Status {
  failure,        ///< Anything not named below.
  bad_input,      ///< The user can mend it: usage, a pipeline, a manifest or a data file.
  compile,        ///< A kernel did not compile.
  out_of_memory,  ///< The device, or the cap on its memory, refused an allocation.
  device_fault,   ///< A kernel faulted; the process cannot use the device again.
  interrupted,
};

class Error : public std::runtime_error {
 public:
  Error(Status status, const std::string& message) : std::runtime_error(message), status_(status) {}
  [[nodiscard]] Status status() const noexcept { return status_; }

 private:
  Status status_;
};

/// The text for an `errno` value.
std::string system_message(int error_number);

/// Rejects the user's input. Name the file and the cause.
template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(Status::bad_input, fmt::format(format, std::forward<Args>(args)...));
}

/// Reports a failure that better input would not have avoided.
template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(Status::failure, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace kiln
