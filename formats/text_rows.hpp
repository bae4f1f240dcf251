// Text files cut into rows and cells, as editors, scripts and spreadsheets save them. docs/tables.md lists
// the forms. Most readers want text_table.hpp, which also finds the header.
#pragma once

#include <cstdint>
#include <filesystem>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kiln::formats {

/// The content of a plain or gzipped text file, with "\n" for line ends and plain spaces and minus signs.
std::string read_text(const std::filesystem::path& path,
                      std::int64_t most_bytes = std::numeric_limits<std::int64_t>::max());

struct TextRow {
  std::int64_t line = 0;  ///< In the file, from 1.
  /// Without quotes and surrounding blanks. The last is not empty, since spreadsheets pad their rows.
  std::vector<std::string> cells;
};

/// The rows that are not empty. Each is cut into cells only when asked for, so a wide table takes no more
/// memory than its text.
class TextRows {
 public:
  explicit TextRows(const std::filesystem::path& path);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::int64_t size() const { return std::ssize(starts_); }
  [[nodiscard]] TextRow row(std::int64_t index) const;
  /// Whether the row may be a comment; cheaper than looking at its cells.
  [[nodiscard]] bool starts_with_hash(std::int64_t index) const {
    return text_[starts_.at(index).offset] == '#';
  }
  /// A tab, a semicolon, a comma, or a space for any run of blanks.
  [[nodiscard]] char separator() const { return separator_; }

  /// "file:line", to start a message with.
  [[nodiscard]] std::string place(const TextRow& row) const;
  /// A finite number. A decimal comma counts only between semicolons, where it can mean nothing else.
  [[nodiscard]] std::optional<double> to_number(std::string_view cell) const;

 private:
  struct Start {
    std::size_t offset;
    std::int64_t line;
  };

  /// Reads the row at `start`, and moves `start` to the next.
  TextRow take_row(Start& start) const;

  std::string name_;
  std::string text_;
  char separator_;
  std::vector<Start> starts_;
};

}  // namespace kiln::formats
