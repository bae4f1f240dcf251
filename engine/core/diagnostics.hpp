#pragma once

#include <fmt/core.h>

#include <string>
#include <utility>
#include <vector>

namespace kiln {

/// A place in a file that a person wrote.
struct Location {
  std::string file;
  int line = 0;  ///< From 1; 0 for the file as a whole.
  int column = 0;
  /// Where the text here came from, if not from the file: "--set input".
  std::string source = {};

  /// "file:line:column".
  [[nodiscard]] std::string to_string() const;
  /// "file:line:column: message".
  [[nodiscard]] std::string describe(const std::string& message) const;
};

/// Gathers mistakes, so that the user hears of all of them at once. After very many, `add` itself refuses.
class Diagnostics {
 public:
  template <class... Args>
  void add(const Location& where, fmt::format_string<Args...> format, Args&&... args) {
    record(where, fmt::format(format, std::forward<Args>(args)...));
  }

  [[nodiscard]] std::size_t count() const { return count_; }
  /// Refuses with one line for each mistake, in the order of the file.
  void throw_if_any() const;

 private:
  void record(const Location& where, const std::string& message);

  std::vector<std::pair<Location, std::string>> entries_;
  std::size_t count_ = 0;  // Repeats included, so that callers can tell whether a piece of work added any.
};

}  // namespace kiln
