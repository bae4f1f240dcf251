#include "pipeline/slab_size.hpp"

#include <algorithm>
#include <numeric>

#include "kiln/error.hpp"
#include "kiln/text.hpp"

namespace kiln {
namespace {

// Large enough to hide the cost of a round, and small enough that stages soon overlap and memory stays flat.
constexpr std::size_t gpu_slab_bytes = std::size_t{64} << 20;
constexpr std::size_t cpu_slab_bytes = std::size_t{8} << 20;
// As planned, and so mostly far more than is used.
constexpr std::size_t ragged_slab_bytes = std::size_t{64} << 20;

bool fits(const MemoryNeed& need, const Budget& budget) {
  return need.device <= budget.device_bytes && need.host <= budget.host_bytes;
}

[[noreturn]] void refuse_pass(const Pipeline& pipeline, const Pass& pass, const MemoryNeed& need,
                              const Budget& budget) {
  std::vector<std::string> ids;
  const PlannedStep* culprit = &pipeline.steps[pass.steps.back().step];
  for (const PassStep& member : pass.steps) {
    ids.push_back("'" + pipeline.steps[member.step].id + "'");
    if (pipeline.steps[member.step].plan.splits.empty()) culprit = &pipeline.steps[member.step];
  }
  const bool on_device = need.device > budget.device_bytes;
  std::string advice =
      on_device ? "raise " + option_in(pipeline.front_end, "memory") + ", or use a device with more"
                : "use a machine with more";
  if (culprit->plan.splits.empty()) {
    advice =
        fmt::format("{} cannot be cut into slabs{}; {}", culprit->operation->name,
                    culprit->operation->has_host_code ? "" : ", as its manifest gives no 'split'", advice);
  }
  refuse("{}", culprit->where().describe(fmt::format(
                   "running {} needs at least {} of {} memory, but {} is available; {}", join(ids),
                   format_bytes(on_device ? need.device : need.host), on_device ? "device" : "host",
                   format_bytes(on_device ? budget.device_bytes : budget.host_bytes), advice)));
}

std::int64_t granule_of(const Pipeline& pipeline, const Pass& pass, bool host_steps_only) {
  std::int64_t largest = 1;
  std::int64_t common = 1;
  for (const PassStep& member : pass.steps) {
    const Split* split = split_of(pipeline, member);
    if (split == nullptr || (host_steps_only && pipeline.steps[member.step].operation->runs_on_device()))
      continue;
    // A slab narrower than its margins would be mostly work done twice.
    largest = std::max({largest, split->granule, 4 * (member.margin + split->halo)});
    common = std::min(std::lcm(common, split->granule), pass.extent + largest);
  }
  return common <= 2 * largest ? round_up(largest, common) : largest;
}

// The largest count from 1 to `most` that is accepted, or 1. Acceptance must not return as the count grows.
template <class Accepts>
std::int64_t largest_accepted(std::int64_t most, Accepts accepts) {
  if (accepts(most)) return most;
  std::int64_t least = 1;
  while (least + 1 < most) {
    const std::int64_t middle = std::midpoint(least, most);
    (accepts(middle) ? least : most) = middle;
  }
  return least;
}

std::int64_t whole_granules(std::int64_t most, std::int64_t granule) {
  return std::max<std::int64_t>(most / granule, 1) * granule;
}

// The most items, up to `most`, that are whole granules and fill a slab evenly; the whole slab if only crumbs
// do.
std::int64_t piece_of(const Pass& pass, std::int64_t most, std::int64_t granule) {
  const std::int64_t largest = whole_granules(most, granule);
  for (std::int64_t items = largest; items < pass.slab_items && 4 * items >= largest; items -= granule) {
    if (pass.slab_items % items == 0 || pass.slab_items >= pass.items.size()) return items;
  }
  return pass.slab_items;
}

}  // namespace

bool can_fit(const Pipeline& pipeline, Pass pass, const Budget& budget) {
  pass.slab_items = pass.piece_items = 1;
  return fits(Flow(pipeline, pass, budget.device_is_host).memory_need(), budget);
}

void size_slabs(const Pipeline& pipeline, Pass& pass, const Budget& budget) {
  const Flow flow(pipeline, pass, budget.device_is_host);
  const std::int64_t all = std::max<std::int64_t>(pass.items.size(), 1);
  const std::int64_t granule = granule_of(pipeline, pass, false);
  const auto to_granules = [&](std::int64_t items) {
    return items == all || items < granule ? items : items / granule * granule;
  };

  const std::size_t target_bytes = budget.device_is_host ? cpu_slab_bytes : gpu_slab_bytes;
  const std::int64_t comfortable = largest_accepted(all, [&](std::int64_t items) {
    pass.slab_items = pass.piece_items = items;
    return std::all_of(flow.channels().begin(), flow.channels().end(), [&](const Channel& channel) {
      return channel.cut.axis < 0 ||
             flow.bytes(channel) <= (channel.is_ragged ? ragged_slab_bytes : target_bytes);
    });
  });
  // Files are read faster in longer runs, so pieces are larger than a slab would be without its granule.
  const std::int64_t piece_limit = budget.slab_items > 0 ? budget.slab_items / 2 : 4 * comfortable;
  const std::int64_t host_granule = granule_of(pipeline, pass, true);
  const bool is_ragged = has_ragged_ports(pipeline, pass);
  const auto resize = [&](std::int64_t items) {
    pass.slab_items = items;
    // A slab of lists can be far too large for the host, so it is cut even where no piece fills it evenly.
    pass.piece_items = is_ragged
                           ? std::min(items, whole_granules(std::min(piece_limit, comfortable), host_granule))
                           : piece_of(pass, piece_limit, host_granule);
  };
  // Steps that yield lists ask for large slabs to even out their threads' work, which a CPU does not need.
  const std::int64_t least = is_ragged && budget.device_is_host ? 1 : granule;
  const std::int64_t wanted = std::min(all, std::max(to_granules(comfortable), least));
  const std::int64_t affordable = largest_accepted(wanted, [&](std::int64_t items) {
    resize(to_granules(items));
    return fits(flow.memory_need(), budget);
  });
  std::int64_t chosen = to_granules(affordable);
  // A few items fewer are better than small pieces.
  const std::int64_t spare = chosen % whole_granules(piece_limit, host_granule);
  if (!is_ragged && chosen < std::min(granule, all) && 8 * spare <= chosen) {
    resize(chosen - spare);
    if (fits(flow.memory_need(), budget)) chosen -= spare;
  }
  resize(budget.slab_items > 0 ? std::min(budget.slab_items, all) : chosen);
  if (!fits(flow.memory_need(), budget)) refuse_pass(pipeline, pass, flow.memory_need(), budget);
}

}  // namespace kiln
