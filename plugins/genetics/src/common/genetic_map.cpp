#include "common/genetic_map.hpp"

#include <algorithm>
#include <cmath>
#include <kiln/error.hpp>
#include <kiln/text.hpp>
#include <optional>
#include <utility>

#include "common/haplotypes.hpp"
#include "formats/text_rows.hpp"

namespace kiln::genetics {
namespace genetic_maps {
namespace {

using formats::TextRow;
using formats::TextRows;

struct Columns {
  std::optional<std::size_t> chromosome = {};
  std::optional<std::size_t> position = {};
  std::optional<std::size_t> rate = {};  ///< In cM/Mb, from this row to the next.
  std::optional<std::size_t> centimorgans = {};

  [[nodiscard]] bool suffice() const { return position && (rate || centimorgans); }
};

/// Every program spells the header in its own way: "Rate(cM/Mb)", "Rate.cM.Mb." or "COMBINED_rate".
Columns columns_named_in(const TextRow& header) {
  Columns columns;
  for (std::size_t i = 0; i < header.cells.size(); ++i) {
    const std::string cell = to_lower(header.cells[i]);
    const auto has = [&](std::string_view part) { return cell.find(part) != std::string::npos; };
    std::optional<std::size_t> unknown;
    auto& column = has("rate") || (has("cm") && has("mb")) ? columns.rate
                   : has("cm") || has("genetic")           ? columns.centimorgans
                   : has("pos") || has("bp")               ? columns.position
                   : has("map")                            ? columns.centimorgans
                   : has("chr")                            ? columns.chromosome
                                                           : unknown;
    column = column.value_or(i);
  }
  return columns;
}

bool is_data(const TextRows& rows, const TextRow& row) {
  return !row.cells[0].starts_with('#') && std::ranges::count_if(row.cells, [&](const auto& cell) {
                                             return rows.to_number(cell).has_value();
                                           }) >= 2;
}

/// Without a header the file is PLINK's, or HapMap's if the last row has no position where PLINK's has one.
Columns columns_without_header(const TextRows& rows, const TextRow& first) {
  if (first.cells.size() != 4 && first.cells.size() != 6) {
    refuse(
        "{}: expected HapMap's header (Chromosome, Position(bp), Rate(cM/Mb), Map(cM)), or PLINK's four "
        "columns (chromosome, name, cM, position)",
        rows.place(first));
  }
  const std::vector<std::string> last = rows.row(rows.size() - 1).cells;
  const double fourth = last.size() == 4 ? rows.to_number(last[3]).value_or(0) : 0;
  if (fourth != std::floor(fourth)) return {.chromosome = 0, .position = 1, .rate = 2, .centimorgans = 3};
  return {.chromosome = 0, .position = 3, .centimorgans = 2};
}

/// Gathers one chromosome's rows, and compares the two ways in which they give its length.
class Builder {
 public:
  explicit Builder(std::string name) { map.name = std::move(name); }

  void add(const TextRows& rows, const TextRow& row, const Columns& columns) {
    const auto number_at = [&](const std::optional<std::size_t>& column, std::string_view what) {
      if (!column) return 0.0;
      const std::string cell = *column < row.cells.size() ? row.cells[*column] : "";
      if (const auto value = rows.to_number(cell)) return *value;
      refuse("{}: the {} is '{:.60}', which is not a number", rows.place(row), what, cell);
    };
    const double bases = number_at(columns.position, "position");
    if (bases < 0 || bases > 0x1p53 || bases != std::floor(bases)) {
      refuse("{}: the position {} is not a whole number of bases", rows.place(row), bases);
    }
    const auto position = static_cast<std::int64_t>(bases);
    const bool is_first = map.positions.empty();
    const double by_rate = is_first ? 0 : rate_ * static_cast<double>(position - map.positions.back()) / 1e6;
    const double before = is_first ? 0 : map.centimorgans.back();
    const double total = columns.centimorgans ? number_at(columns.centimorgans, "cM") : before + by_rate;
    const double previous_rate = std::exchange(rate_, number_at(columns.rate, "rate"));
    if (rate_ < 0) refuse("{}: the rate {} is negative", rows.place(row), rate_);

    if (!is_first) {
      if (position < map.positions.back()) {
        refuse("{}: the position {} follows {}; sort the map", rows.place(row), position,
               map.positions.back());
      }
      if (total < before) refuse("{}: the map falls from {} to {} cM", rows.place(row), before, total);
      // Markers may share a position; what lies between them goes to the next interval.
      if (position == map.positions.back()) return;
      if (columns.rate)
        compare(row, total - before, previous_rate, static_cast<double>(position - map.positions.back()));
    }
    map.positions.push_back(position);
    map.centimorgans.push_back(total);
  }

  [[nodiscard]] std::optional<std::string> disagreement(const TextRows& rows) const {
    if (disagreeing_ == 0) return std::nullopt;
    return fmt::format(
        "{}:{}: the rate and cM columns disagree in {} of {} intervals, first here; the rates add "
        "up to {:.6g} cM, and the cM column, which is used, to {:.6g}",
        rows.name(), first_disagreeing_line_, disagreeing_, map.positions.size() - 1, sum_by_rate_,
        map.centimorgans.back() - map.centimorgans.front());
  }

  ChromosomeMap map;

 private:
  void compare(const TextRow& row, double by_column, double rate, double bases) {
    constexpr double printed_rounding = 2e-4;
    const double by_rate = rate * bases / 1e6;
    sum_by_rate_ += by_rate;
    if (std::abs(by_rate - by_column) <= 0.01 * by_column + printed_rounding * (1 + bases / 1e6)) return;
    if (disagreeing_++ == 0) first_disagreeing_line_ = row.line;
  }

  double rate_ = 0;
  double sum_by_rate_ = 0;
  std::int64_t disagreeing_ = 0;
  std::int64_t first_disagreeing_line_ = 0;
};

GeneticMap read(const TextRows& rows) {
  Columns columns;
  std::vector<Builder> builders;
  for (std::int64_t i = 0; i < rows.size(); ++i) {
    const TextRow row = rows.row(i);
    if (!is_data(rows, row)) {
      // Files that were joined repeat their header.
      const Columns named = columns_named_in(row);
      if (named.suffice()) columns = named;
      if (named.suffice() || builders.empty() || rows.starts_with_hash(i)) continue;
    }
    if (!columns.suffice()) columns = columns_without_header(rows, row);
    const std::string name =
        columns.chromosome && *columns.chromosome < row.cells.size() ? row.cells[*columns.chromosome] : "";
    const auto found = std::find_if(builders.rbegin(), builders.rend(), [&](const Builder& builder) {
      return same_chromosome(builder.map.name, name);
    });
    (found == builders.rend() ? builders.emplace_back(name) : *found).add(rows, row, columns);
  }
  if (builders.empty()) refuse("{} holds no row of a genetic map", rows.name());

  GeneticMap result{.file = rows.name(), .chromosomes = {}, .warnings = {}};
  for (Builder& builder : builders) {
    if (const auto warning = builder.disagreement(rows)) result.warnings.push_back(*warning);
    if (builder.map.centimorgans.front() == builder.map.centimorgans.back()) {
      result.warnings.push_back(
          fmt::format("{}: the chromosome '{}' has a length of 0 cM, so it never recombines", rows.name(),
                      builder.map.name));
    }
    result.chromosomes.push_back(std::move(builder.map));
  }
  return result;
}

}  // namespace
}  // namespace genetic_maps

double ChromosomeMap::centimorgans_at(double position) const {
  const std::size_t next =
      std::ranges::upper_bound(positions, position, {},
                               [](std::int64_t bases) { return static_cast<double>(bases); }) -
      positions.begin();
  if (next == 0) return centimorgans.front();
  if (next == positions.size()) return centimorgans.back();
  const double share = (position - static_cast<double>(positions[next - 1])) /
                       static_cast<double>(positions[next] - positions[next - 1]);
  return std::lerp(centimorgans[next - 1], centimorgans[next], share);
}

const ChromosomeMap& GeneticMap::chromosome(std::string_view name) const {
  std::vector<std::string> names;
  for (const ChromosomeMap& map : chromosomes) {
    if (map.name.empty() || same_chromosome(map.name, name)) return map;
    names.push_back(map.name);
  }
  refuse("{} covers none of the sites on the chromosome '{}': it maps only {}", file, name, join(names));
}

std::vector<std::string> GeneticMap::check_coverage(std::span<const Site> sites,
                                                    const std::vector<std::string>& names) const {
  std::vector<std::vector<std::int64_t>> positions(names.size());
  for (const Site& site : sites) {
    if (site.chromosome >= 0) positions.at(site.chromosome).push_back(site.position);
  }
  std::vector<std::string> notes;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (positions[i].empty()) continue;
    const ChromosomeMap& map = chromosome(names[i]);
    const std::int64_t first = map.positions.front();
    const std::int64_t last = map.positions.back();
    const auto outside =
        std::ranges::count_if(positions[i], [&](auto at) { return at < first || at > last; });
    if (outside == std::ssize(positions[i])) {
      refuse(
          "{} covers none of the sites on the chromosome '{}': it runs from {} to {}, and they from {} to {}",
          file, names[i], first, last, std::ranges::min(positions[i]), std::ranges::max(positions[i]));
    }
    if (outside > 0) {
      notes.push_back(
          fmt::format("{} of the {} sites on the chromosome '{}' lie beyond the ends of {}, where "
                      "nothing recombines",
                      outside, positions[i].size(), names[i], file));
    }
  }
  return notes;
}

GeneticMap read_genetic_map(const std::filesystem::path& path) {
  return genetic_maps::read(formats::TextRows(path));
}

}  // namespace kiln::genetics
