#include "simulate/findings.hpp"

#include <algorithm>
#include <kiln/error.hpp>

#include "simulate/workspace.hpp"

namespace kiln::genetics::simulate {

void Findings::add(const Findings& other) {
  genetic_length = std::max(genetic_length, other.genetic_length);
  founder_sites = std::max(founder_sites, other.founder_sites);
  most_columns = std::max(most_columns, other.most_columns);
  first_slow = std::min(first_slow, other.first_slow);
}

void Findings::note(Context& context, int replicate, const Progress& progress) {
  most_columns = std::max<std::int64_t>(most_columns, progress.most_columns);
  if (progress.slow_at != 0 && replicate < first_slow[0]) {
    first_slow = {replicate, progress.slow_at - 1};
    // No lower one can turn up, so the user need not wait for the end.
    if (replicate == 0) warn_if_slow(context);
  }
  if (progress.extinct_at == 0) return;
  refuse("replicate {} died out: in generation {}, every individual of a deme had a fitness of 0",
         replicate + 1, progress.extinct_at - 1);
}

void Findings::report(Context& context, const Model& model, const Schedule& schedule) const {
  context.report("generations", model.demography.generations);
  context.report("morgans", static_cast<double>(genetic_length) / morgan_scale);
  context.report("founder_sites", founder_sites);
  context.report("round_generations", schedule.round);
  context.report("planned_columns", schedule.capacity);
  context.report("columns", std::max(schedule.capacity, Workspace::capacity_for(most_columns)));
  warn_if_slow(context);
}

void Findings::warn_if_slow(Context& context) const {
  if (first_slow[0] == INT_MAX) return;
  context.warn(fmt::format(
      "replicate {} is slow: in generation {}, a deme's best fitness is hundreds of times its mean or "
      "more, and a parent takes as many tries to draw; weaker selection or truncation is faster",
      first_slow[0] + 1, first_slow[1]));
}

}  // namespace kiln::genetics::simulate
