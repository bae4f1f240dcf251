// A text file as rows of cells, for formats that may have no header. Most readers want text_table.hpp.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/text_cells.hpp"
#include "formats/text_lines.hpp"

namespace kiln::formats {

/// The rows that are not empty. Each is cut into cells only when asked for, so a wide table takes no more
/// memory than its text.
class TextRows {
 public:
  explicit TextRows(const std::filesystem::path& path);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::int64_t size() const { return std::ssize(starts_); }
  [[nodiscard]] TextRow row(std::int64_t index) const;
  /// Whether the row may be a comment: its first cell starts with a "#" that is not in quotes.
  [[nodiscard]] bool starts_with_hash(std::int64_t index) const;
  /// A tab, a semicolon, a comma, or a space for any run of blanks.
  [[nodiscard]] char separator() const { return separator_; }

  /// "file:line", to start a message with.
  [[nodiscard]] std::string place(const TextRow& row) const;
  /// As `number_in`, but nothing for 1.234 and 1,234 in a file whose numbers have both points and commas.
  [[nodiscard]] std::optional<double> to_number(std::string_view cell) const;
  /// The number in a row's cell. The refusal of anything else calls it `what`, such as "the position".
  [[nodiscard]] double number(const TextRow& row, std::size_t column, std::string_view what) const;

 private:
  struct Start {
    std::size_t offset;
    std::int64_t line;
  };

  [[nodiscard]] bool has_both_marks() const;

  std::string name_;
  std::string text_;
  char separator_;
  std::vector<Start> starts_;
  bool has_both_marks_ = false;
};

}  // namespace kiln::formats
