#include "formats/number_table.hpp"

#include <algorithm>
#include <limits>
#include <set>
#include <sstream>
#include <string>
#include <string_view>

#include "formats/text_rows.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"

namespace kiln::formats {
namespace {

constexpr std::int64_t most_number_table_bytes = std::int64_t{1} << 28;
constexpr std::string_view comma_advice = "if a comma marks decimals, write a point instead";

std::string_view without_comment(std::string_view line) {
  line = trim(line);
  // A spreadsheet's failed values look like comments.
  for (const std::string_view failure : {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?"}) {
    if (line.find(failure) != std::string_view::npos) return line;
  }
  return line.starts_with('%') ? "" : trim(line.substr(0, std::min(line.find('#'), line.find("//"))));
}

/// Empty cells at either end are left out, since spreadsheets pad their rows.
std::vector<std::string_view> cells_of(std::string_view line) {
  const std::string_view separators = line.find(';') != std::string_view::npos   ? ";"
                                      : line.find(',') != std::string_view::npos ? ","
                                                                                 : " \t";
  std::vector<std::string_view> cells;
  while (!(line = trim(line)).empty()) {
    const std::size_t end = std::min(line.find_first_of(separators), line.size());
    std::string_view cell = trim(line.substr(0, end));
    if (cell.size() > 1 && cell.starts_with('"') && cell.ends_with('"'))
      cell = trim(cell.substr(1, cell.size() - 2));
    if (!cell.empty() || !cells.empty()) cells.push_back(cell);
    line.remove_prefix(std::min(end + 1, line.size()));
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

/// Whether the cell is meant as a number. A mistyped first value must not pass for a header.
bool looks_numeric(std::string_view cell) {
  cell.remove_prefix(std::min(cell.find_first_not_of("\"'[(+-."), cell.size()));
  const std::string word = to_lower(cell.substr(0, cell.find_first_of(" \t")));
  constexpr std::string_view full_width_start = "\xef\xbc";
  static const std::set<std::string> stand_ins = {"nan", "inf", "na", "n/a", "null", "none"};
  return word.find_first_of("0123456789#") == 0 || word.starts_with(full_width_start) ||
         stand_ins.contains(word);
}

[[noreturn]] void refuse_cell(const std::string& place, std::string_view line, std::string_view cell) {
  if (cell.empty()) refuse("{}: a value is missing", place);
  const bool may_be_decimal_comma = line.find(',') != std::string_view::npos &&
                                    cell.find_first_not_of("0123456789+-.,eE\" \t") == std::string_view::npos;
  if (may_be_decimal_comma)
    refuse("{}: cannot tell the numbers in '{:.60}' apart; {}", place, line, comma_advice);
  refuse("{}: '{:.60}' is not a finite number", place, cell);
}

bool spells_nan(std::string_view cell) {
  return to_lower(cell.substr(cell.starts_with('-') ? 1 : 0)) == "nan";
}

struct ParsedTable {
  NumberTable table;
  std::string first_place;
  bool has_commas = false;
};

ParsedTable parse(const std::filesystem::path& path, NotANumber nan) {
  ParsedTable parsed;
  NumberTable& table = parsed.table;
  std::istringstream lines(read_text(path, most_number_table_bytes));
  std::int64_t number = 0;
  for (std::string whole_line; std::getline(lines, whole_line);) {
    ++number;
    const std::string_view line = without_comment(whole_line);
    const std::vector<std::string_view> cells = cells_of(line);
    if (cells.empty() || (table.rows == 0 && !looks_numeric(cells[0]))) continue;

    const std::string place = fmt::format("{}:{}", path.string(), number);
    for (const std::string_view cell : cells) {
      const std::optional<double> value = nan == NotANumber::allowed && spells_nan(cell)
                                              ? std::numeric_limits<double>::quiet_NaN()
                                              : parse_number(cell);
      if (!value) refuse_cell(place, line, cell);
      table.values.push_back(*value);
    }
    parsed.has_commas |= line.find(',') != std::string_view::npos;
    if (table.rows++ == 0) {
      table.columns = std::ssize(cells);
      parsed.first_place = place;
    } else if (std::ssize(cells) != table.columns) {
      refuse("{}: this line has {} numbers, and those before it have {}{}", place, cells.size(),
             table.columns, parsed.has_commas ? fmt::format("; {}", comma_advice) : "");
    }
  }
  if (table.rows == 0) refuse("{} holds no line of numbers", path.string());
  return parsed;
}

}  // namespace

NumberTable read_number_table(const std::filesystem::path& path, NotANumber nan) {
  return parse(path, nan).table;
}

std::vector<double> read_number_list(const std::filesystem::path& path) {
  const auto [table, first_place, has_commas] = parse(path, NotANumber::refused);
  if (table.rows > 1 && table.columns > 1) {
    refuse("{}: expected one row or one column of numbers, not {} rows of {}{}", first_place, table.rows,
           table.columns, has_commas ? fmt::format("; {}", comma_advice) : "");
  }
  return table.values;
}

}  // namespace kiln::formats
