#include "formats/number_table.hpp"

#include <algorithm>
#include <limits>
#include <string>
#include <string_view>

#include "formats/text_cells.hpp"
#include "formats/text_lines.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"

namespace kiln::formats {
namespace number_table {
namespace {

constexpr std::string_view comma_advice =
    "; if a comma marks decimals, write a decimal point, not a decimal comma";

bool has(std::string_view text, char wanted) { return text.find(wanted) != std::string_view::npos; }

bool is_empty_row(std::string_view line) {
  return line.find_first_not_of(" \t,;\"") == std::string_view::npos;
}

/// Numbers hold no separators, so each line shows its own.
char separator_of(std::string_view line) { return has(line, ';') ? ';' : has(line, ',') ? ',' : ' '; }

std::string_view without_comment(std::string_view line) {
  line = trim(line);
  const std::size_t start = std::min({line.find('#'), line.find("//"), line.size()});
  // A spreadsheet's failed values look like comments.
  for (const std::string_view failure : {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?"}) {
    if (line.substr(start).starts_with(failure)) return line;
  }
  return line.starts_with('%') ? "" : trim(line.substr(0, start));
}

/// What a line above the first numbers is made of. A mistyped first row must not pass for a title.
struct Heading {
  Heading() = default;
  Heading(std::string_view content, std::int64_t number) : text(content), line(number) {
    while (!content.empty()) {
      const std::size_t end = std::min(content.find_first_of(" \t,;\""), content.size());
      if (end > 0) count(content.substr(0, end));
      content.remove_prefix(std::min(end + 1, content.size()));
    }
  }

  [[nodiscard]] bool may_be_title() const { return words > 0 || values == 0; }
  [[nodiscard]] bool may_be_row_of(std::int64_t columns) const {
    return (leading_numbers >= columns && words < 2) || (columns > 2 && words == 1 && numbers + 1 >= columns);
  }

  std::string text;
  std::int64_t line = 0;
  std::int64_t words = 0;
  std::int64_t values = 0;  ///< Numbers, however badly spelt, and what stands in for them.
  std::int64_t numbers = 0;
  std::int64_t leading_numbers = 0;

 private:
  void count(std::string_view token) {
    constexpr std::string_view full_width_start = "\xef\xbc";
    if (parse_number(token)) {
      ++numbers;
      if (leading_numbers == words + values) ++leading_numbers;
    }
    token.remove_prefix(std::min(token.find_first_not_of("'[(+-.=*_`"), token.size()));
    if (token.empty()) return;
    const bool is_value = token.find_first_of("0123456789#") == 0 || token.starts_with(full_width_start) ||
                          is_missing(token) || to_lower(token) == "inf" || to_lower(token) == "infinity";
    ++(is_value ? values : words);
  }
};

class Reader {
 public:
  Reader(const std::filesystem::path& path, NotANumber nan) : lines_(path), nan_(nan) {
    check_text_size(path);
    Heading title;
    std::string above;
    for (std::string whole_line; lines_.next(whole_line);) {
      const std::string_view line = without_comment(whole_line);
      if (is_empty_row(line)) {
        if (table.rows == 0 && !is_empty_row(whole_line)) above = whole_line;
      } else if (table.rows > 0) {
        add_row(line, lines_.number());
      } else if (Heading heading(line, lines_.number()); heading.may_be_title()) {
        title = std::move(heading);
        above = line;
      } else {
        add_row(line, first_line = lines_.number());
        if (title.may_be_row_of(table.columns)) add_row(title.text, title.line);
        take_header(above);
      }
    }
    if (table.rows > 0) return;
    if (title.leading_numbers > 0) add_row(title.text, title.line);
    refuse("{} holds no line of numbers", lines_.name());
  }

  [[nodiscard]] std::string_view advice() const { return has_comma_separators_ ? comma_advice : ""; }

  NumberTable table;
  std::int64_t first_line = 0;

 private:
  void take_header(std::string line) {
    std::erase(line, '"');
    line.erase(0, line.find_first_not_of("#% "));
    std::string_view text = line;
    std::vector<std::string> cells = take_row(text, separator_of(line), lines_.name(), first_line).cells;
    if (std::ssize(cells) < table.columns) return;
    const auto first = cells.end() - table.columns;
    if (std::all_of(cells.begin(), first, [](const std::string& cell) { return cell.empty(); }))
      table.header.assign(first, cells.end());
  }

  void add_row(std::string_view text, std::int64_t line) {
    const char separator = separator_of(text);
    has_comma_separators_ |= separator == ',';
    has_decimal_commas_ |= separator == ';' && has(text, ',');
    has_points_ |= has(text, '.');
    const std::vector<std::string> cells = take_row(text, separator, lines_.name(), line).cells;
    // Spreadsheets pad their rows on the left too.
    const auto first = std::ranges::find_if(cells, [](const std::string& cell) { return !cell.empty(); });
    for (auto cell = first; cell != cells.end(); ++cell)
      table.values.push_back(value_of(*cell, separator, line));
    if (has_decimal_commas_ && has_points_) {
      refuse(
          "{}:{}: the numbers have both points and commas; write nothing between thousands, and one decimal "
          "mark throughout",
          lines_.name(), line);
    }
    const std::int64_t columns = cells.end() - first;
    if (table.rows++ == 0) table.columns = columns;
    if (columns != table.columns) {
      refuse("{}:{}: this line has {} numbers, and those before it have {}{}", lines_.name(), line, columns,
             table.columns, advice());
    }
  }

  [[nodiscard]] double value_of(const std::string& cell, char separator, std::int64_t line) const {
    if (const auto value = number_in(cell, separator)) return *value;
    const std::string word = to_lower(cell);
    if (nan_ == NotANumber::allowed && (word == "nan" || word == "-nan"))
      return std::numeric_limits<double>::quiet_NaN();
    if (cell.empty()) refuse("{}:{}: a value is missing", lines_.name(), line);
    refuse("{}:{}: {}{}", lines_.name(), line, why_no_number(cell),
           first_line == 0 || line <= first_line ? "; if this line is a title, start it with #" : "");
  }

  TextLines lines_;
  NotANumber nan_;
  bool has_comma_separators_ = false;
  bool has_decimal_commas_ = false;
  bool has_points_ = false;
};

}  // namespace
}  // namespace number_table

NumberTable read_number_table(const std::filesystem::path& path, NotANumber nan) {
  return number_table::Reader(path, nan).table;
}

std::vector<double> read_number_list(const std::filesystem::path& path) {
  number_table::Reader reader(path, NotANumber::refused);
  if (const NumberTable& table = reader.table; table.rows > 1 && table.columns > 1) {
    refuse("{}:{}: expected one row or one column of numbers, not {} rows of {}{}", path.string(),
           reader.first_line, table.rows, table.columns, reader.advice());
  }
  return std::move(reader.table.values);
}

}  // namespace kiln::formats
