#include "formats/text_cells.hpp"

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include "kiln/error.hpp"
#include "kiln/text.hpp"

namespace kiln::formats {
namespace text_cells {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool has_unquoted(std::string_view line, char wanted) {
  if (line.find(wanted) == std::string_view::npos) return false;
  bool is_quoted = false;
  // Blanks at the end separate nothing.
  return std::ranges::any_of(line.substr(0, line.find_last_not_of(" \t") + 1), [&](char c) {
    is_quoted ^= c == '"';
    return c == wanted && !is_quoted;
  });
}

/// Whether the line has blanks between its cells, and at most one comma, between digits, in each.
bool has_only_decimal_commas(std::string_view line) {
  line = trim(line);
  bool has_comma = false;
  for (std::size_t i = 0; i < line.size(); ++i) {
    if (line[i] == ' ' || line[i] == '\t') has_comma = false;
    if (line[i] != ',') continue;
    const bool is_between_digits =
        i > 0 && i + 1 < line.size() && is_digit(line[i - 1]) && is_digit(line[i + 1]);
    if (!is_between_digits || std::exchange(has_comma, true)) return false;
  }
  return line.find_first_of(" \t") != std::string_view::npos;
}

/// Takes the quoted text at the start of `rest`, in which a doubled quote stands for one.
std::optional<std::string> take_quoted(std::string_view& rest) {
  std::string content;
  for (;;) {
    const std::size_t end = rest.find('"', 1);
    if (end == std::string_view::npos) return std::nullopt;
    content += rest.substr(1, end - 1);
    rest.remove_prefix(end + 1);
    if (!rest.starts_with('"')) return content;
    content += '"';
  }
}

}  // namespace
}  // namespace text_cells

char find_separator(const std::vector<std::string_view>& lines) {
  char best = ' ';
  std::int64_t best_count = 0;
  for (const char separator : {'\t', ';', ','}) {
    const auto holds = [&](std::string_view line) { return text_cells::has_unquoted(line, separator); };
    const auto count = std::ranges::count_if(lines, holds);
    const bool is_usual =
        2 * count > std::ssize(lines) || (count >= (lines.size() > 2 ? 2 : 1) && holds(lines.back()));
    if (separator == ',' && std::ranges::all_of(lines, text_cells::has_only_decimal_commas)) break;
    if (is_usual && count > best_count) std::tie(best, best_count) = std::pair(separator, count);
  }
  return best;
}

TextRow take_row(std::string_view& text, char separator, const std::string& file, std::int64_t line) {
  const auto is_blank = [&](char c) { return c == ' ' || (c == '\t' && separator != '\t'); };
  const auto ends_cell = [&](char c) {
    return c == '\n' || (separator == ' ' ? is_blank(c) : c == separator);
  };
  const auto check_size = [&](std::size_t cells) {
    if (cells >= most_row_cells)
      refuse("{}:{}: this row has more cells than the limit of {}", file, line, most_row_cells);
  };
  // A cell takes far more memory than its separator, so a long line is counted first.
  const std::string_view first_line = text.substr(0, text.find('\n'));
  if (first_line.size() >= most_row_cells) check_size(std::ranges::count_if(first_line, ends_cell));
  TextRow row{.line = line, .cells = {}};
  for (bool is_last = false; !is_last;) {
    check_size(row.cells.size());
    while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
    const std::optional<std::string> quoted = text.starts_with('"') ? text_cells::take_quoted(text) : "";
    const std::size_t end = std::ranges::find_if(text, ends_cell) - text.begin();
    const std::string_view bare = trim(text.substr(0, end));
    // Two stray quotes must not swallow the rows between them.
    if (!quoted || (!bare.empty() && quoted->find('\n') != std::string::npos)) {
      refuse("{}:{}: a quote is never closed", file, line);
    }
    row.cells.emplace_back(trim(*quoted)).append(bare);
    is_last = end == text.size() || text[end] == '\n';
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  row.padded_size = row.cells.size();
  while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
  if (separator == ' ') row.padded_size = row.cells.size();
  return row;
}

std::optional<double> number_in(std::string_view cell, char separator) {
  const std::size_t comma = separator == ';' ? cell.find(',') : std::string_view::npos;
  if (comma == std::string_view::npos) return parse_number(cell);
  return parse_number(std::string(cell).replace(comma, 1, "."));
}

std::string why_no_number(std::string_view cell) {
  const bool has_marks = cell.find_first_of(",.' \t") != std::string_view::npos &&
                         cell.find_first_not_of("0123456789+-eE,.' \t") == std::string_view::npos;
  return fmt::format(
      "'{}' is not a finite number{}", excerpt(cell),
      has_marks ? "; write a decimal point, not a decimal comma, and nothing between thousands" : "");
}

bool is_missing(std::string_view cell) {
  constexpr std::array<std::string_view, 8> words = {"", ".", "na", "n/a", "#n/a", "nan", "null", "none"};
  return cell.size() <= 4 && std::ranges::count(words, to_lower(cell)) > 0;
}

}  // namespace kiln::formats
