#include "simulate/markers.hpp"

#include <algorithm>
#include <cmath>
#include <kiln/error.hpp>
#include <map>
#include <tuple>

#include "formats/text_table.hpp"

namespace kiln::genetics::simulate {
namespace {

using formats::TextTable;
using Names = std::vector<std::string>;

std::optional<std::size_t> chromosome_column(const TextTable& table) {
  return table.find_first_column({"chromosome", "chrom", "chr", "chr.phys"});
}

std::optional<std::size_t> position_column(const TextTable& table) {
  return table.find_first_column({"position", "pos", "bp"});
}

Markers markers_in(const TextTable& table) {
  const auto chromosome = chromosome_column(table);
  const auto position = position_column(table);
  const auto centimorgans = table.find_column("cM");
  if (!chromosome || !(position || centimorgans)) {
    refuse("{}: the markers need the columns 'chromosome', and 'position' or 'cM'", table.name());
  }
  Markers markers;
  markers.has_map = position && centimorgans;
  for (std::int64_t i = 0; i < table.size(); ++i) {
    const formats::TextRow row = table.row(i);
    const double place =
        position ? table.integer(row, *position) : 1 + 1e6 * table.number(row, centimorgans.value_or(0));
    if (!(place >= 0 && place <= last_position))
      refuse("{}: the position is negative or too large", table.place(row));
    const std::string& name = row.cells[*chromosome];
    if (name.empty()) refuse("{}: this row has no chromosome", table.place(row));
    markers.sites.push_back({.chromosome = markers.chromosomes.add(name), .position = std::llround(place)});
  }
  if (markers.sites.empty()) refuse("{}: the table has no markers", table.name());
  return markers;
}

}  // namespace

Markers read_markers(const std::filesystem::path& path) {
  return markers_in(TextTable(path, {"chromosome", "position", "cM"}));
}

GeneticMap read_marker_map(const std::filesystem::path& path) {
  const TextTable table(path, {"chromosome", "position", "cM"});
  const Markers markers = markers_in(table);
  const std::size_t column = table.column("cM");
  std::vector<std::tuple<std::int64_t, std::int64_t, double>> sorted;
  sorted.reserve(table.size());
  for (std::int64_t i = 0; i < table.size(); ++i)
    sorted.emplace_back(markers.sites[i].chromosome, markers.sites[i].position,
                        table.number(table.row(i), column));
  std::ranges::sort(sorted);

  GeneticMap result{.file = table.name(), .names = markers.chromosomes};
  result.chromosomes.resize(result.names.list().size());
  for (const auto& [chromosome, position, centimorgans] : sorted) {
    ChromosomeMap& map = result.chromosomes[chromosome];
    // Markers may share a position; what lies between them goes to the next interval.
    if (!map.positions.empty() && position == map.positions.back()) continue;
    if (!map.positions.empty() && centimorgans < map.centimorgans.back()) {
      refuse(
          "{}: the map falls from {} to {} cM at {}:{}; leave out the column 'position' or 'cM', or give a "
          "'genetic_map'",
          table.name(), map.centimorgans.back(), centimorgans, result.names.list()[chromosome], position);
    }
    map.positions.push_back(position);
    map.centimorgans.push_back(centimorgans);
  }
  return result;
}

EffectTable::EffectTable(const std::filesystem::path& path, const std::string& column) {
  const TextTable table(path, {column, "chromosome", "position"});
  file_ = table.name();
  const std::size_t effect = table.column(column);
  for (std::int64_t i = 0; i < table.size(); ++i) effects_.push_back(table.number(table.row(i), effect));
  if (largest() == 0) refuse("{}: the column '{}' holds no effect but 0", file_, column);
  if (largest() > 1e100) refuse("{}: the column '{}' holds an effect above 1e100", file_, column);
  if (position_column(table)) places_ = markers_in(table);
}

double EffectTable::largest() const {
  double largest = 0;
  for (const double effect : effects_) largest = std::max(largest, std::abs(effect));
  return largest;
}

std::vector<double> EffectTable::of_sites(std::span<const Site> sites, const Names& chromosomes,
                                          Context& context) const {
  // Columns at one place, such as a record's ALT alleles, take that place's rows in turn.
  using Place = std::pair<std::int64_t, std::int64_t>;
  const bool by_place = !places_.sites.empty();
  std::multimap<Place, std::size_t> unmatched;
  for (std::size_t column = 0; column < sites.size(); ++column) {
    const Site& site = sites[column];
    if (site.chromosome >= 0)
      unmatched.emplace(by_place ? Place{site.chromosome, site.position} : Place{}, column);
  }
  if (!by_place && unmatched.size() != effects_.size()) {
    refuse(
        "{}: there are {} effects for the founders' {} sites; give one for each, or the columns 'chromosome' "
        "and 'position'",
        file_, effects_.size(), unmatched.size());
  }

  const ChromosomeNames founders(chromosomes);
  std::vector<std::int64_t> renumbered;
  for (const std::string& name : places_.chromosomes.list())
    renumbered.push_back(founders.find(name).value_or(-1));
  std::vector<double> effects(sites.size());
  std::size_t skipped = 0;
  for (std::size_t row = 0; row < effects_.size(); ++row) {
    const Place place =
        by_place ? Place{renumbered[places_.sites[row].chromosome], places_.sites[row].position} : Place{};
    const auto match = unmatched.lower_bound(place);
    if (match == unmatched.end() || match->first != place) {
      ++skipped;
      continue;
    }
    effects[match->second] = effects_[row];
    unmatched.erase(match);
  }
  if (skipped == effects_.size())
    refuse("{}: no row has the chromosome and position of a founder's site", file_);
  context.report("skipped_effects", skipped);
  if (skipped > 0)
    context.warn(fmt::format("{}: rows that match no founder's site were skipped: {}", file_, skipped));
  return effects;
}

}  // namespace kiln::genetics::simulate
