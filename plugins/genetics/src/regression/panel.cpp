#include "regression/panel.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <kiln/error.hpp>
#include <kiln/text.hpp>
#include <map>
#include <set>

#include "common/host_memory.hpp"
#include "formats/text_table.hpp"

namespace kiln::genetics {
namespace {

/// What the tables are joined on. A program that took the ids for numbers may have written 775 as 775.0.
std::string join_key(const std::string& id) {
  const bool has_needless_point = id.ends_with(".0") && parse_int(id.substr(0, id.size() - 2));
  return id.substr(0, id.size() - (has_needless_point ? 2 : 0));
}

/// The column of ids, each of which must be there, once.
class IdColumn {
 public:
  IdColumn(const formats::TextTable& table, const std::string& name) : table_(table) {
    // R and pandas give the column of row names no name.
    const bool has_row_names = !table.find_column(name) && table.find_column("") == 0;
    index = has_row_names ? 0 : table.column(name);
  }

  const std::string& take(const formats::TextRow& row) {
    const std::string& id = row.cells[index];
    if (id.empty()) refuse("{}: this row has no id", table_.place(row));
    const auto [first, is_new] = lines_.emplace(join_key(id), row.line);
    if (!is_new)
      refuse("{}: the id '{}' is already on line {}; keep one row for each", table_.place(row), id,
             first->second);
    return id;
  }

  std::size_t index;

 private:
  const formats::TextTable& table_;
  std::map<std::string, std::int64_t> lines_;
};

/// All but the ids, the numbers of the rows, and the pedigree in the table that `plink --recode A` writes.
std::vector<std::size_t> marker_columns(const formats::TextTable& table, std::size_t id,
                                        const std::string& trait) {
  const std::vector<std::string>& names = table.columns();
  const std::array pedigree = {"FID", "IID", "PAT", "MAT", "SEX", "PHENOTYPE"};
  const bool is_plinks = names.size() >= pedigree.size() &&
                         std::equal(pedigree.begin(), pedigree.end(), names.begin(), equal_ignoring_case);
  std::vector<std::size_t> columns;
  for (std::size_t i = is_plinks ? pedigree.size() : 0; i < names.size(); ++i) {
    if (i == id || (i == 0 && names[i].empty())) continue;
    if (equal_ignoring_case(names[i], trait))
      refuse("{}: the trait's column '{}' would count as a marker; take it out of this table", table.name(),
             trait);
    columns.push_back(i);
  }
  return columns;
}

/// Sums of their squares must fit a float.
std::optional<double> measure_in(const formats::TextTable& table, const formats::TextRow& row,
                                 std::size_t column) {
  const std::optional<double> value = table.optional_number(row, column);
  if (value && std::abs(*value) > 1e15)
    refuse("{}: the value in the column '{}' is above 1e15; rescale it", table.place(row),
           table.columns()[column]);
  return value;
}

std::optional<double> class_in(const formats::TextTable& table, const formats::TextRow& row,
                               std::size_t column) {
  const std::string word = to_lower(row.cells[column]);
  if (word == "true" || word == "yes") return 1;
  if (word == "false" || word == "no") return 0;
  return table.optional_number(row, column);
}

}  // namespace

Panel::Panel(Step& step, bool is_probit) {
  read_markers(step);
  centre_markers();
  read_trait(step, is_probit);
  const bool do_lines_differ = std::ranges::any_of(phenotyped, [&](std::int64_t line) {
    return !std::ranges::equal(genotypes_of(line), genotypes_of(phenotyped.front()));
  });
  if (!do_lines_differ)
    refuse("{}: no marker varies among the lines with a phenotype", step.path("markers").string());
}

void Panel::read_markers(Step& step) {
  const std::string& id_name = step.param("id_column").as_string();
  const formats::TextTable table(step.path("markers"), {id_name});
  IdColumn id(table, id_name);
  const std::vector<std::size_t> columns = marker_columns(table, id.index, step.param("trait").as_string());
  for (const std::size_t column : columns) markers.push_back(table.columns()[column]);
  if (markers.empty() || table.size() == 0) refuse("{} has no markers, or no lines", table.name());

  // They are copied once more on their way to the device.
  check_host_memory(2.0 * sizeof(double) * static_cast<double>(table.size() * markers.size()),
                    fmt::format("{}: {} lines of {} markers", table.name(), table.size(), markers.size()));
  std::string first_blank;
  genotypes.reserve(table.size() * markers.size());
  for (std::int64_t line = 0; line < table.size(); ++line) {
    const formats::TextRow row = table.row(line);
    if (std::ranges::all_of(columns, [&](std::size_t i) { return formats::is_missing(row.cells[i]); })) {
      if (first_blank.empty())
        first_blank = fmt::format("{}: '{}'", table.place(row), excerpt(row.cells[id.index]));
      continue;
    }
    ids.push_back(id.take(row));
    for (const std::size_t column : columns) {
      const std::string& cell = row.cells[column];
      const bool is_digit = cell.size() == 1 && cell[0] >= '0' && cell[0] <= '9';
      genotypes.push_back(is_digit ? cell[0] - '0' : measure_in(table, row, column).value_or(std::nan("")));
      missing_genotypes += std::isnan(genotypes.back());
    }
  }
  if (!first_blank.empty()) {
    step.warn(fmt::format("{} has no genotype at all; such lines are left out, {} in all", first_blank,
                          table.size() - std::ssize(ids)));
  }
  if (missing_genotypes > 0) {
    step.warn(fmt::format("{}: {} genotypes are missing, and are taken as their marker's mean", table.name(),
                          missing_genotypes));
  }
}

void Panel::centre_markers() {
  std::vector<double> sums(markers.size());
  std::vector<double> counts(markers.size());
  for (std::int64_t line = 0; line < std::ssize(ids); ++line) {
    const std::span<const double> row = genotypes_of(line);
    for (std::size_t j = 0; j < row.size(); ++j) {
      if (std::isnan(row[j])) continue;
      sums[j] += row[j];
      ++counts[j];
    }
  }
  for (auto value = genotypes.begin(); value != genotypes.end();) {
    for (std::size_t j = 0; j < markers.size(); ++j, ++value)
      *value = std::isnan(*value) ? 0 : *value - sums[j] / counts[j];
  }
}

void Panel::read_trait(Step& step, bool is_probit) {
  const std::string& id_name = step.param("id_column").as_string();
  const std::string& name = step.param("trait").as_string();
  const formats::TextTable table(step.path("phenotypes"), {id_name, name});
  IdColumn id(table, id_name);
  const std::size_t column = table.column(name);
  std::map<std::string, double> values;
  for (std::int64_t i = 0; i < table.size(); ++i) {
    const formats::TextRow row = table.row(i);
    const auto value = is_probit ? class_in(table, row, column) : measure_in(table, row, column);
    if (value) values[join_key(id.take(row))] = *value;
  }
  for (std::int64_t line = 0; line < std::ssize(ids); ++line) {
    const auto found = values.extract(join_key(ids[line]));
    if (!found) continue;
    phenotyped.push_back(line);
    trait.push_back(found.mapped());
  }

  const std::string marker_file = step.path("markers").string();
  if (trait.empty())
    refuse("{}: no line with a value of '{}' has an id that is in {}", table.name(), name, marker_file);
  if (!values.empty()) {
    step.warn(fmt::format("{}: {} lines, such as '{}', are not in {}, and are left out", table.name(),
                          values.size(), values.begin()->first, marker_file));
  }
  if (trait.size() < ids.size()) {
    step.warn(fmt::format("{} lines have no value of '{}'; theirs are predictions from the markers alone",
                          ids.size() - trait.size(), name));
  }
  const std::set<double> distinct(trait.begin(), trait.end());
  if (distinct.size() == 1) refuse("{}: '{}' is the same for all lines with markers", table.name(), name);
  if (!is_probit) return;
  if (distinct.size() > 2)
    refuse("{}: a probit response needs two classes, but '{}' has {} values", table.name(), name,
           distinct.size());
  for (double& value : trait) value = value == *distinct.rbegin() ? 1 : 0;
}

}  // namespace kiln::genetics
