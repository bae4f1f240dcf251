#include <algorithm>
#include <cmath>

#include "common/genetic_map.hpp"
#include "common/haplotypes.hpp"
#include "files/files.hpp"

namespace kiln::genetics {
namespace {

Value describe_map(const ChromosomeMap& map) {
  std::int64_t flat = 0;
  for (std::size_t i = 1; i < map.centimorgans.size(); ++i)
    flat += map.centimorgans[i] == map.centimorgans[i - 1];
  return Value::Map{{"rows", map.positions.size()},
                    {"first_bp", map.positions.front()},
                    {"last_bp", map.positions.back()},
                    {"first_cM", map.centimorgans.front()},
                    {"span_cM", map.centimorgans.back() - map.centimorgans.front()},
                    {"flat_intervals", flat}};
}

}  // namespace

Plan plan_map_lookup(Step& step) {
  GeneticMap map = read_genetic_map(step.path("genetic_map"));
  for (const std::string& warning : map.warnings) step.warn(warning);
  const HaplotypeLayout layout = HaplotypeLayout::of_sites(step);
  if (layout.spans) map.check_overlap(*layout.spans, layout.chromosomes);

  Plan plan;
  plan.outputs["centimorgans"] = {.dtype = DType::float64, .axes = {{"site", layout.columns()}}};
  plan.start = for_each_slab([map = std::move(map), layout](Context& context, const Slab& slab) {
    const std::vector<std::string>& names = layout.chromosomes;
    const std::span<const Site> sites(slab.input("sites").as<Site>(), slab.input("sites").shape[0]);
    layout.check(sites);
    if (const auto warning = map.check_coverage(sites, names)) context.warn(*warning);
    std::vector<const ChromosomeMap*> found(names.size());
    std::ranges::transform(sites, slab.output("centimorgans").as<double>(), [&](const Site& site) {
      if (site.chromosome < 0) return std::nan("");
      const ChromosomeMap*& chromosome = found[site.chromosome];
      if (chromosome == nullptr) chromosome = &map.chromosome(names[site.chromosome]);
      return chromosome->centimorgans_at(static_cast<double>(site.position));
    });
    Value::Map summary;
    for (std::size_t i = 0; i < map.chromosomes.size(); ++i)
      summary.emplace_back(map.names.list()[i], describe_map(map.chromosomes[i]));
    context.report("chromosomes", summary);
  });
  return plan;
}

}  // namespace kiln::genetics
