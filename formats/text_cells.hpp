// How a line of a table is cut into cells, and how a cell spells a number.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kiln::formats {

inline constexpr std::size_t most_row_cells = 10'000'000;

struct TextRow {
  std::int64_t line = 0;  ///< In the file, from 1.
  /// Without quotes and surrounding blanks. The last is not empty, since spreadsheets pad their rows.
  std::vector<std::string> cells;
  std::size_t padded_size = 0;  ///< The number of cells with the empty ones at the end.
};

/// The separator that most of these lines hold, so that a title's punctuation does not count: a tab, a
/// semicolon, a comma, or else a space, which stands for any run of blanks.
char find_separator(const std::vector<std::string_view>& lines);

/// Takes the first row off `text`, which starts on this `line` of `file`. A cell in double quotes may hold
/// separators, line ends and doubled quotes.
TextRow take_row(std::string_view& text, char separator, const std::string& file, std::int64_t line);

/// A finite number. A decimal comma counts only between semicolons, where it can mean nothing else.
std::optional<double> number_in(std::string_view cell, char separator);

/// Says that the cell is no number, and why if that is a comma or a mark between thousands.
std::string why_no_number(std::string_view cell);

/// Whether the cell stands for a missing value: it is empty, ".", "NA", "N/A", "#N/A", "NaN", "null" or
/// "None".
bool is_missing(std::string_view cell);

}  // namespace kiln::formats
