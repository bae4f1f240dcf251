#include "formats/text_table.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "formats/table_writer.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"

namespace kiln::formats {
namespace {

bool is_remark(const TextRow& row) { return row.cells[0].starts_with('#'); }

/// Titles are narrower than the table, or do not name its columns.
std::int64_t find_header(const TextRows& rows, const std::vector<std::string>& likely_columns) {
  constexpr std::int64_t most_rows = 100;
  std::vector<TextRow> first_rows;
  for (std::int64_t i = 0; i < std::min(rows.size(), most_rows); ++i) first_rows.push_back(rows.row(i));
  std::vector<std::size_t> widths;
  for (const TextRow& row : first_rows) {
    if (!is_remark(row)) widths.push_back(row.cells.size());
  }
  std::ranges::sort(widths);
  const std::size_t width = widths.empty() ? 1 : widths[widths.size() / 2];

  const auto merit = [&](const TextRow& row) {
    const auto names = [&](const std::string& column) {
      return std::ranges::any_of(row.cells, [&](std::string_view cell) {
        return to_lower(trim(cell.substr(cell.starts_with('#') ? 1 : 0))) == to_lower(column);
      });
    };
    // Between blanks, each word of a title counts as a cell.
    const std::size_t cells = row.cells.size() - (row.cells[0] == "#" ? 1 : 0);
    const bool fits = rows.separator() == ' ' ? cells == width : cells >= width;
    const bool may_fit = fits || cells + 1 == width;
    return std::tuple(may_fit ? std::ranges::count_if(likely_columns, names) : 0, fits && !is_remark(row));
  };
  // Once a row of the table's width holds a number, the data have begun.
  const auto data = std::ranges::find_if(first_rows, [&](const TextRow& row) {
    return row.cells.size() == width && !is_remark(row) && rows.to_number(row.cells.back()) &&
           std::get<0>(merit(row)) == 0;
  });
  const auto best = std::ranges::max_element(first_rows.begin(), data, {}, merit);
  if (best == data) return data - first_rows.begin();
  return (merit(*best) == std::tuple(0, false) ? std::prev(data) : best) - first_rows.begin();
}

}  // namespace

TextTable::TextTable(const std::filesystem::path& path, const std::vector<std::string>& likely_columns)
    : rows_(path) {
  if (rows_.size() == 0) refuse("{} is empty; expected a table with a header", name());
  const std::int64_t header_index = find_header(rows_, likely_columns);
  header_ = rows_.row(header_index);
  if (header_.cells[0] == "#" && rows_.separator() == ' ') header_.cells.erase(header_.cells.begin());
  for (std::string& cell : header_.cells) cell = without_formula_guard(cell);
  if (!header_.cells.empty() && is_remark(header_)) header_.cells[0] = trim(header_.cells[0].substr(1));

  bool has_row_names = true;
  for (std::int64_t i = header_index + 1; i < rows_.size(); ++i) {
    if (!rows_.starts_with_hash(i) && !has_row_names) {
      body_.push_back(i);
      continue;
    }
    const TextRow next = rows_.row(i);
    if (is_remark(next) && next.cells.size() != columns().size()) continue;
    has_row_names &= next.cells.size() == columns().size() + 1;
    body_.push_back(i);
  }
  // R leaves the column of row names out of the header.
  if (has_row_names && size() > 1 && rows_.separator() != ',')
    header_.cells.insert(header_.cells.begin(), "");
}

std::optional<std::size_t> TextTable::find_column(std::string_view wanted) const {
  for (const bool ignores_case : {false, true}) {
    const auto fits = [&](const std::string& column) {
      return ignores_case ? to_lower(column) == to_lower(wanted) : column == wanted;
    };
    const auto count = std::ranges::count_if(columns(), fits);
    if (count > 1)
      refuse("{}: {} columns are called '{}'; rename all but one", place(header_), count, wanted);
    if (count == 1) return std::ranges::find_if(columns(), fits) - columns().begin();
  }
  return std::nullopt;
}

std::size_t TextTable::column(std::string_view wanted) const {
  if (const auto index = find_column(wanted)) return *index;
  constexpr std::ptrdiff_t most_shown = 40;
  const std::vector shown(columns().begin(), columns().begin() + std::min(std::ssize(columns()), most_shown));
  refuse("{}: the header has no column '{}'; {}", place(header_), wanted, suggest(wanted, shown));
}

TextRow TextTable::row(std::int64_t index) const {
  TextRow result = rows_.row(body_.at(index));
  const std::size_t found = result.cells.size();
  // Between blanks, nothing tells which cell is the empty one.
  if (found > columns().size() || (found < columns().size() && rows_.separator() == ' ')) {
    refuse("{}: this row has {} cells, and the header on line {} has {}", place(result), found, header_.line,
           columns().size());
  }
  result.cells.resize(columns().size());
  for (std::string& cell : result.cells) {
    if (cell.starts_with('\'')) cell = without_formula_guard(cell);
  }
  return result;
}

std::optional<double> TextTable::optional_number(const TextRow& row, std::size_t column) const {
  const std::string& cell = row.cells.at(column);
  const std::optional<double> value = rows_.to_number(cell);
  if (value || is_missing(cell)) return value;
  refuse("{}: '{:.60}' in the column '{}' is not a finite number{}", place(row), cell, columns()[column],
         cell.find(',') == std::string::npos ? ""
                                             : "; write a point for decimals, and nothing between thousands");
}

double TextTable::number(const TextRow& row, std::size_t column) const {
  if (const auto value = optional_number(row, column)) return *value;
  refuse("{}: the column '{}' has no value", place(row), columns()[column]);
}

std::int64_t TextTable::integer(const TextRow& row, std::size_t column) const {
  if (const auto value = parse_int(row.cells.at(column))) return *value;
  const double value = number(row, column);
  if (value != std::floor(value) || std::abs(value) > 0x1p53) {
    refuse("{}: '{}' in the column '{}' is not a whole number", place(row), row.cells[column],
           columns()[column]);
  }
  return static_cast<std::int64_t>(value);
}

bool is_missing(std::string_view cell) {
  const std::string word = to_lower(cell);
  return std::ranges::count(std::array{"", ".", "na", "n/a", "#n/a", "nan", "null", "none"}, word) > 0;
}

}  // namespace kiln::formats
