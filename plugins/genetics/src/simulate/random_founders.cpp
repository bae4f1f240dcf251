// genetics.random_founders.
#include <algorithm>
#include <cmath>
#include <kiln/error.hpp>
#include <kiln/sizes.hpp>
#include <random>

#include "common/host_memory.hpp"
#include "simulate/markers.hpp"
#include "simulate/simulate.hpp"
#include "simulate/workspace.hpp"

namespace kiln::genetics {
namespace simulate {
namespace {

Markers even_markers(const Step& step) {
  const std::int64_t sites = step.param("sites_per_chromosome").as_int();
  const std::int64_t chromosomes = step.param("chromosomes").as_int();
  if (sites * chromosomes > most_columns / 10)
    step.refuse_param("sites_per_chromosome", "there can be 1e8 sites in all");
  check_host_memory(static_cast<double>(sites * chromosomes) * 2 * sizeof(Site),
                    fmt::format("a table of {} sites", sites * chromosomes));
  const double spacing = step.param("length_bp").as_number() / static_cast<double>(sites);
  Markers markers;
  for (std::int64_t chromosome = 0; chromosome < chromosomes; ++chromosome) {
    markers.chromosomes.add(std::to_string(chromosome + 1));
    for (std::int64_t i = 0; i < sites; ++i) {
      markers.sites.push_back(
          {.chromosome = chromosome,
           .position = 1 + static_cast<std::int64_t>((static_cast<double>(i) + 0.5) * spacing)});
    }
  }
  return markers;
}

/// i copies with a chance in proportion to 1/i. The standard fixes this generator's words.
std::vector<int> neutral_copies(std::size_t sites, std::int64_t rows, std::uint64_t seed) {
  std::vector<double> cumulative(rows);
  for (std::int64_t i = 1; i < rows; ++i) cumulative[i] = cumulative[i - 1] + 1 / static_cast<double>(i);
  std::mt19937_64 generator(seed);
  std::vector<int> copies(sites);
  for (int& count : copies) {
    const double pick = static_cast<double>(generator() >> 11) * 0x1p-53 * cumulative.back();
    count = static_cast<int>(std::upper_bound(cumulative.begin(), cumulative.end() - 1, pick) -
                             cumulative.begin());
  }
  return copies;
}

}  // namespace
}  // namespace simulate

Plan plan_random_founders(Step& step) {
  using namespace simulate;
  Markers markers =
      !step.has_param("site_table") ? even_markers(step) : read_markers(step.path("site_table"));
  HaplotypeLayout layout;
  layout.add_population("founder", step.param("individuals").as_int());
  layout.chromosomes = markers.chromosomes.list();
  layout.spans = spans_of(markers.sites, layout.chromosomes.size());
  layout.words = ceil_div(std::ssize(markers.sites), sites_per_word);
  const auto rows = static_cast<int>(layout.rows());
  const auto words = static_cast<int>(layout.words);
  const std::uint64_t seed = step.param("random_seed").as_int();
  const Value& frequency = step.param("frequency");
  std::vector<int> copies =
      frequency.is_string() ? neutral_copies(markers.sites.size(), rows, seed)
                            : std::vector<int>(markers.sites.size(),
                                               static_cast<int>(std::lround(frequency.as_number() * rows)));
  copies.resize(layout.columns());
  markers.sites.resize(layout.columns());
  step.use("random_founders");

  Plan plan;
  layout.declare_outputs(plan);
  if (markers.has_map) set(plan.outputs["sites"].attributes, marker_map_attribute, step.param("site_table"));
  plan.scratch_bytes = [columns = layout.columns()](int, std::int64_t) { return buffer_bytes<int>(columns); };
  plan.start = for_each_slab(
      [=, sites = std::move(markers.sites), copies = std::move(copies)](Context& context, const Slab& slab) {
        const Buffer counts = context.upload(copies);
        context.upload(slab.output("sites").data, sites.data(), sites.size() * sizeof(Site));
        context.launch("random_founders", {{"copies", counts},
                                           {"haplotypes", slab.output("haplotypes").data},
                                           {"rows", rows},
                                           {"words", words},
                                           {"seed", seed}});
      });
  return plan;
}

}  // namespace kiln::genetics
