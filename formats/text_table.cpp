#include "formats/text_table.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "formats/table_writer.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"

namespace kiln::formats {
namespace text_table {
namespace {

/// What tells a header from titles and data. A wide table's rows would be too large to keep.
struct Outline {
  std::size_t cells;
  std::int64_t likely_columns;
  bool is_remark;
  bool ends_in_number;
};

std::vector<Outline> outlines_of_first_rows(const TextRows& rows,
                                            const std::vector<std::string>& likely_columns) {
  constexpr std::int64_t most_rows = 100;
  std::vector<Outline> outlines;
  // Comments above the table, of which there may be any number, do not count.
  for (std::int64_t i = 0, counted = 0; i < rows.size() && counted < most_rows; ++i) {
    std::vector<std::string> cells = rows.row(i).cells;
    const bool is_remark = cells[0].starts_with('#');
    counted += counted > 0 || !is_remark;
    const std::size_t size = cells.size() - (cells[0] == "#" && rows.separator() == ' ' ? 1 : 0);
    const bool ends_in_number = number_in(cells.back(), ';').has_value();
    if (is_remark) cells[0] = std::string(trim(cells[0].substr(1)));
    const auto is_named = [&](const std::string& column) {
      return std::ranges::any_of(cells,
                                 [&](const std::string& cell) { return equal_ignoring_case(cell, column); });
    };
    outlines.push_back({size, std::ranges::count_if(likely_columns, is_named), is_remark, ends_in_number});
  }
  return outlines;
}

/// Of the rows from the one that names most columns on, since the titles may outnumber a short table's rows.
std::size_t usual_width(const std::vector<Outline>& rows) {
  std::vector<std::size_t> widths;
  std::int64_t most_named = 2;
  for (const Outline& row : rows) {
    if (row.is_remark) continue;
    if (row.likely_columns >= most_named) widths.clear();
    most_named = std::max(most_named, row.likely_columns);
    widths.push_back(row.cells);
  }
  std::ranges::sort(widths);
  return widths.empty() ? 1 : widths[widths.size() / 2];
}

/// Titles are narrower than the table, or do not name its columns.
std::int64_t find_header(const std::vector<Outline>& rows, std::size_t width, char separator) {
  const auto merit = [&](const Outline& row) {
    // Between blanks, each word of a title counts as a cell.
    const bool fits = separator == ' ' ? row.cells == width : row.cells >= width;
    // R leaves a column out of the header, and each decimal comma adds one to a row.
    const bool may_fit = fits || row.cells + 1 == width || (separator == ',' && row.likely_columns > 1);
    return std::tuple(may_fit ? row.likely_columns : 0, fits && !row.is_remark);
  };
  // Once a row of the table's width holds a number, the data have begun, unless the header is still to come.
  const auto named = std::ranges::max_element(rows, {}, merit);
  const auto data = std::find_if(
      std::get<0>(merit(*named)) > 1 ? named : rows.begin(), rows.end(), [&](const Outline& row) {
        return row.cells == width && !row.is_remark && row.ends_in_number && row.likely_columns == 0;
      });
  const auto best = std::ranges::max_element(rows.begin(), data, {}, merit);
  if (best == data) return 0;
  return (merit(*best) == std::tuple(0, false) ? std::prev(data) : best) - rows.begin();
}

}  // namespace
}  // namespace text_table

TextTable::TextTable(const std::filesystem::path& path, const std::vector<std::string>& likely_columns)
    : rows_(path) {
  if (rows_.size() == 0) refuse("{} is empty; expected a table with a header", name());
  const auto outlines = text_table::outlines_of_first_rows(rows_, likely_columns);
  const std::size_t width = text_table::usual_width(outlines);
  const std::int64_t header_index = text_table::find_header(outlines, width, rows_.separator());
  header_ = rows_.row(header_index);
  std::vector<std::string>& names = header_.cells;
  if (names[0] == "#" && rows_.separator() == ' ') {
    names.erase(names.begin());
  } else if (names[0].starts_with('#')) {
    names[0] = std::string(trim(names[0].substr(1)));
  }
  for (std::string& cell : names) cell = without_formula_guard(cell);

  for (std::int64_t i = header_index + 1; i < rows_.size(); ++i) {
    if (!is_comment(i)) body_.push_back(i);
  }
  if (lacks_name_of_first_column()) names.insert(names.begin(), "");
  // Between blanks, nothing tells which cell is the empty one.
  least_cells_ = rows_.separator() == ' ' ? names.size() : std::clamp(width, names.size() / 2, names.size());
  if (size() > 0) refuse_totals(rows_.row(body_.back()));
}

bool TextTable::is_comment(std::int64_t index) const {
  if (!rows_.starts_with_hash(index)) return false;
  const TextRow row = rows_.row(index);
  const std::string& first = row.cells[0];
  const bool is_as_wide = row.cells.size() <= columns().size() && row.padded_size >= columns().size();
  if (first.find_first_of("# ", 1) == 1 || first == "#" || row.cells.size() == 1 || !is_as_wide) return true;
  refuse("{}: this row may be data or a comment; put '{}' in double quotes, or a space after the #",
         place(row), excerpt(first));
}

bool TextTable::lacks_name_of_first_column() const {
  // Between commas, the further cell is more likely the end of a number.
  if (size() < 2 || rows_.separator() == ',') return false;
  return std::ranges::all_of(
      body_, [&](std::int64_t i) { return rows_.row(i).cells.size() == columns().size() + 1; });
}

void TextTable::refuse_totals(const TextRow& last) const {
  const std::string first = to_lower(last.cells[0]);
  if (first == "total" || first == "totals" || first == "grand total") {
    refuse("{}: '{}' looks like a row of sums; remove it", place(last), last.cells[0]);
  }
}

std::optional<std::size_t> TextTable::find_column(std::string_view wanted) const {
  for (const bool ignores_case : {false, true}) {
    const auto fits = [&](const std::string& column) {
      return ignores_case ? equal_ignoring_case(column, wanted) : column == wanted;
    };
    const auto count = std::ranges::count_if(columns(), fits);
    if (count > 1)
      refuse("{}: {} columns are called '{}'; rename all but one", place(header_), count, wanted);
    if (count == 1) return std::ranges::find_if(columns(), fits) - columns().begin();
  }
  return std::nullopt;
}

std::optional<std::size_t> TextTable::find_first_column(const std::vector<std::string>& wanted) const {
  for (const std::string& name : wanted) {
    if (const auto index = find_column(name)) return index;
  }
  return std::nullopt;
}

std::size_t TextTable::column(std::string_view wanted) const {
  if (const auto index = find_column(wanted)) return *index;
  constexpr std::size_t most_shown = 40;
  std::vector<std::string> shown(std::min(columns().size(), most_shown));
  for (std::size_t i = 0; i < shown.size(); ++i) shown[i] = excerpt(columns()[i]);
  refuse("{}: the header has no column '{}'; {}", place(header_), wanted, suggest(wanted, shown));
}

TextRow TextTable::row(std::int64_t index) const {
  TextRow result = rows_.row(body_.at(index));
  const bool is_long = result.cells.size() > columns().size();
  if (is_long || result.padded_size < least_cells_) {
    const char* advice = !is_long && index + 1 == size() ? "; is the file truncated?"
                         : is_long && rows_.separator() == ','
                             ? "; write a decimal point, not a decimal comma, and nothing between thousands"
                             : "";
    refuse("{}: this row has {} cells, and the header on line {} has {}{}", place(result),
           is_long ? result.cells.size() : result.padded_size, header_.line, columns().size(), advice);
  }
  result.cells.resize(columns().size());
  for (std::string& cell : result.cells) {
    if (cell.starts_with('\'')) cell = without_formula_guard(cell);
  }
  return result;
}

std::optional<double> TextTable::optional_number(const TextRow& row, std::size_t column) const {
  if (is_missing(row.cells.at(column))) return std::nullopt;
  return number(row, column);
}

double TextTable::number(const TextRow& row, std::size_t column) const {
  if (const auto value = rows_.to_number(row.cells.at(column))) return *value;
  return rows_.number(row, column, fmt::format("the column '{}'", excerpt(columns()[column])));
}

std::int64_t TextTable::integer(const TextRow& row, std::size_t column) const {
  if (const auto value = parse_int(row.cells.at(column))) return *value;
  const double value = number(row, column);
  if (value != std::floor(value) || std::abs(value) > 0x1p53) {
    refuse("{}: '{}' in the column '{}' is not a whole number", place(row), excerpt(row.cells[column]),
           excerpt(columns()[column]));
  }
  return static_cast<std::int64_t>(value);
}

}  // namespace kiln::formats
