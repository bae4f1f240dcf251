#include "simulate/chromosomes.hpp"

#include <algorithm>
#include <cmath>
#include <kiln/error.hpp>

#include "simulate/markers.hpp"

namespace kiln::genetics::simulate {
namespace {

/// Keeps places on the genome within 64 bits.
constexpr std::size_t most_chromosomes = 1'000'000;
/// Keeps places on the map, and a batch of gaps beyond it, within 64 bits.
constexpr double most_morgans = 65536;

std::vector<std::int64_t> given_lengths(const Step& step) {
  const Value& given = step.param("length_bp");
  if (given.is_null()) return {};
  auto lengths = given.as<std::vector<std::int64_t>>();
  const std::int64_t longest = last_position + 1 - step.param("start_bp").as_int();
  if (lengths.empty() || std::ranges::min(lengths) < 1 || std::ranges::max(lengths) > longest) {
    step.refuse_param("length_bp",
                      "'length_bp' must be one or more lengths above 0 that end by the base 1e12");
  }
  return lengths;
}

std::vector<std::string> chromosome_names(const Step& step, const std::optional<HaplotypeLayout>& founders,
                                          const std::optional<GeneticMap>& map, std::size_t lengths) {
  const Value& count = step.param("chromosomes");
  std::vector<std::string> names;
  if (founders) {
    names = founders->chromosomes;
  } else if (map && map->has_names()) {
    names = map->names.list();
  }
  const std::size_t unnamed = count.is_null() ? std::max<std::size_t>(lengths, 1) : count.as_int();
  for (std::size_t number = 1, last = names.empty() ? unnamed : 0; number <= last; ++number)
    names.push_back(std::to_string(number));
  if (!count.is_null() && count.as_int() != std::ssize(names)) {
    step.refuse_param("chromosomes", fmt::format("the number of chromosomes in the {} is {}",
                                                 founders ? "founders" : "map", names.size()));
  }
  if (names.size() > most_chromosomes)
    refuse("there are {} chromosomes, and a simulation can have {}", names.size(), most_chromosomes);
  if (lengths > 1 && lengths != names.size()) {
    step.refuse_param("length_bp",
                      fmt::format("there are {} lengths for {} chromosomes", lengths, names.size()));
  }
  return names;
}

/// Refuses founders whose sites, which have these `spans`, lie outside the genome or miss the map.
void check_founder_spans(const Karyotype& karyotype, std::span<const Range> spans) {
  if (karyotype.map && karyotype.extents.empty()) karyotype.map->check_overlap(spans, karyotype.names);
  for (std::size_t i = 0; i < std::min(karyotype.extents.size(), spans.size()); ++i) {
    const Range extent = karyotype.extents[i];
    if (spans[i].size() == 0 || (spans[i].begin >= extent.begin && spans[i].end <= extent.end)) continue;
    refuse("the founders' site {}:{} lies outside the bases {} to {}, which 'start_bp' and 'length_bp' give",
           karyotype.names[i], spans[i].begin < extent.begin ? spans[i].begin : spans[i].end - 1,
           extent.begin, extent.end - 1);
  }
}

/// Morgans from the start of `extent`, at its ends and at each row of the map between them.
std::vector<std::pair<std::int64_t, double>> map_points(const Karyotype& karyotype, const std::string& name,
                                                        Range extent) {
  if (!karyotype.map)
    return {{extent.begin, 0},
            {extent.end, karyotype.recombination_rate * static_cast<double>(extent.size())}};
  const ChromosomeMap& map = karyotype.map->chromosome(name);
  std::vector<std::pair<std::int64_t, double>> points;
  const double start = map.centimorgans_at(static_cast<double>(extent.begin));
  const auto add = [&](std::int64_t position) {
    points.emplace_back(position, (map.centimorgans_at(static_cast<double>(position)) - start) / 100);
  };
  add(extent.begin);
  for (const std::int64_t position : map.positions) {
    if (position > extent.begin && position < extent.end) add(position);
  }
  add(extent.end);
  return points;
}

void add_knots(std::vector<Knot>& knots, const std::vector<std::pair<std::int64_t, double>>& points) {
  const Knot start = knots.back();
  const double morgans = static_cast<double>(start.genetic) / morgan_scale + points.back().second;
  if (morgans > most_morgans) {
    refuse("the genetic map is longer than {:g} Morgans; for unlinked sites, use more chromosomes",
           most_morgans);
  }
  for (const auto& [position, distance] : std::span(points).subspan(1)) {
    Knot& last = knots.back();
    const Knot next{start.coordinate + position - points.front().first,
                    std::max(last.genetic, start.genetic + std::llround(distance * morgan_scale)), 0};
    last.slope = static_cast<double>(next.genetic - last.genetic) /
                 static_cast<double>(next.coordinate - last.coordinate);
    knots.push_back(next);
  }
}

std::vector<FounderSite> sorted_founder_sites(const Karyotype& karyotype, const std::vector<Range>& extents,
                                              const std::vector<Chromosome>& chromosomes,
                                              std::span<const Site> sites, std::span<const double> effects) {
  std::vector<FounderSite> sorted;
  sorted.reserve(sites.size());
  for (int column = 0; column < std::ssize(sites); ++column) {
    const Site& site = sites[column];
    if (site.chromosome < 0) continue;
    const std::string& name = karyotype.names.at(site.chromosome);
    const Range extent = extents[site.chromosome];
    if ((site.flags & Site::unphased) != 0) {
      refuse("the founders are not phased at {}:{}; phase them first, for example with SHAPEIT or Beagle",
             name, site.position);
    }
    sorted.push_back({chromosomes[site.chromosome].coordinate + site.position - extent.begin,
                      effects.empty() ? 0 : effects[column], column, 1});
  }
  if (!std::ranges::is_sorted(sorted, {}, &FounderSite::coordinate)) {
    std::ranges::stable_sort(sorted, {}, &FounderSite::coordinate);
  }
  for (auto i = std::ssize(sorted) - 2; i >= 0; --i) {
    if (sorted[i + 1].column == sorted[i].column + 1) sorted[i].run += sorted[i + 1].run;
  }
  return sorted;
}

}  // namespace

std::int64_t Karyotype::length() const {
  std::int64_t total = 0;
  for (const Range& extent : extents) total += extent.size();
  return total;
}

Karyotype read_karyotype(Step& step, const std::optional<HaplotypeLayout>& founders) {
  Karyotype karyotype;
  const Value* marker_map = founders ? find(step.input("sites").attributes, marker_map_attribute) : nullptr;
  if (step.has_param("genetic_map")) {
    for (const std::string& warning :
         karyotype.map.emplace(read_genetic_map(step.path("genetic_map"))).warnings)
      step.warn(warning);
  } else if (marker_map != nullptr) {
    karyotype.map = read_marker_map(marker_map->as_string());
  } else if (!step.has_param("recombination_rate")) {
    step.refuse_param("recombination_rate",
                      "give a 'recombination_rate', which may be 0, or a 'genetic_map'");
  } else {
    karyotype.recombination_rate = step.param("recombination_rate").as_number();
  }
  const std::vector<std::int64_t> lengths = given_lengths(step);
  karyotype.names = chromosome_names(step, founders, karyotype.map, lengths.size());
  if (lengths.empty() && (founders ? step.param("mutation_rate").as_number() > 0 : !karyotype.map)) {
    step.refuse_param("length_bp", "give 'length_bp', the bases on which mutations fall");
  }

  const std::int64_t start = step.param("start_bp").as_int();
  for (std::size_t i = 0; i < karyotype.names.size(); ++i) {
    const ChromosomeMap* map = karyotype.map ? &karyotype.map->chromosome(karyotype.names[i]) : nullptr;
    if (!lengths.empty()) {
      karyotype.extents.push_back({start, start + lengths[i % lengths.size()]});
    } else if (!founders && map != nullptr) {
      karyotype.extents.push_back({map->positions.front(), map->positions.back() + 1});
    }
    if (map == nullptr || lengths.empty()) continue;
    const Range extent = karyotype.extents.back();
    const std::string cover = fmt::format(
        "{} covers the bases {} to {} of chromosome {}, and the simulation {} to {}", karyotype.map->file,
        map->positions.front(), map->positions.back(), karyotype.names[i], extent.begin, extent.end - 1);
    if (extent.end <= map->positions.front() || extent.begin > map->positions.back())
      step.refuse_param("genetic_map", cover + "; see 'start_bp'");
    if (extent.begin < map->positions.front() || extent.end - 1 > map->positions.back())
      step.warn(cover + "; the rest does not recombine");
  }
  if (founders && founders->spans) check_founder_spans(karyotype, *founders->spans);
  if (karyotype.map && !karyotype.map->has_names() && founders && karyotype.names.size() > 1) {
    step.warn(fmt::format("{} names no chromosome, so it serves for each of the founders' {}",
                          karyotype.map->file, karyotype.names.size()));
  }
  return karyotype;
}

GenomeTables lay_out_genome(Context& context, const Karyotype& karyotype, std::span<const Site> sites,
                            std::span<const double> effects) {
  std::vector<Range> extents = spans_of(sites, karyotype.names.size());
  check_founder_spans(karyotype, extents);
  if (!karyotype.extents.empty()) {
    extents = karyotype.extents;
  } else if (karyotype.map) {
    if (const auto warning = karyotype.map->check_coverage(sites, karyotype.names)) context.warn(*warning);
  }
  for (Range& extent : extents) extent.end = std::max(extent.end, extent.begin + 1);
  GenomeTables tables;
  tables.knots.push_back({});
  for (std::size_t i = 0; i < extents.size(); ++i) {
    tables.chromosomes.push_back({tables.knots.back().coordinate, extents[i].begin});
    add_knots(tables.knots, map_points(karyotype, karyotype.names[i], extents[i]));
  }
  tables.founder_sites = sorted_founder_sites(karyotype, extents, tables.chromosomes, sites, effects);
  return tables;
}

}  // namespace kiln::genetics::simulate
