#include "rank/filter.hpp"

#include <algorithm>
#include <kiln/sizes.hpp>

namespace kiln::image::ranks {
namespace {

using ::image::ranks::Extent;
using ::image::ranks::Padded;

/// Keys after a padded copy: a thread reads all its columns, also those past the end of a row.
constexpr std::int64_t spare_keys = 256;

struct Scratch {
  std::array<std::size_t, 2> between = {};
  std::array<std::size_t, 2> padded = {};
  std::size_t runs = 0;
  std::size_t bits = 0;
};

std::int64_t launches_of(const FilterPlan& plan) { return plan.most_stages * std::ssize(plan.passes); }

/// What any pass may have to yield for results of these sizes.
Sizes largest_yield(const FilterPlan& plan, Sizes sizes) {
  for (int axis = 0; launches_of(plan) > 1 && axis < axis_count; ++axis) {
    sizes[axis] = std::min(sizes[axis] + 2 * plan.reach(axis), plan.shape[axis]);
  }
  return sizes;
}

Scratch scratch_of(const FilterPlan& plan, const Sizes& results) {
  const auto bytes = [&](std::int64_t count) { return buffer_bytes<char>(count * plan.sample_bytes); };
  const Sizes sizes = largest_yield(plan, results);
  Scratch scratch;
  std::fill_n(scratch.between.begin(), std::min<std::int64_t>(launches_of(plan) - 1, 2),
              bytes(product(sizes)));
  for (const Pass& pass : plan.passes) {
    if (pass.method == Method::bits)
      scratch.bits = BitFilter::scratch_bytes(pass.window, pass.runs.size(), sizes);
    if (!pass.pads_keys()) continue;
    const Sizes padded = with_windows(sizes, pass.window);
    std::fill_n(scratch.padded.begin(), pass.method == Method::runs ? 2 : 1,
                bytes(element_count({padded.begin(), padded.end()}) + spare_keys));
    scratch.runs = buffer_bytes(pass.runs);
  }
  return scratch;
}

}  // namespace

Block Block::of(const ArrayView& view) {
  Block block{view.data, {}, sizes_of(view.shape)};
  std::ranges::copy_backward(view.offset, block.begin.end());
  return block;
}

std::size_t FilterPlan::scratch_bytes(const Sizes& results) const {
  const auto [between, padded, runs, bits] = scratch_of(*this, results);
  return between[0] + between[1] + padded[0] + padded[1] + runs + bits;
}

Filter::Filter(Context& context, const FilterPlan& plan, const Sizes& results)
    : context_(context), plan_(plan) {
  const Scratch scratch = scratch_of(plan, results);
  for (const int i : {0, 1}) {
    if (scratch.between[i] > 0) between_[i] = context.allocate(scratch.between[i]);
    if (scratch.padded[i] > 0) padded_[i] = context.allocate(scratch.padded[i]);
  }
  for (const Pass& pass : plan.passes) {
    if (pass.pads_keys()) runs_ = context.upload(pass.runs);
    if (pass.method == Method::bits)
      bits_ = std::make_unique<BitFilter>(context, pass.window, pass.runs, largest_yield(plan, results));
  }
}

void Filter::apply(std::span<const Stage> stages, Block from, const Block& to) {
  // Each pass yields all that the later ones need, so that only the image's own edges are borders.
  Sizes ahead;
  for (int axis = 0; axis < axis_count; ++axis) ahead[axis] = std::ssize(stages) * (plan_.window[axis] / 2);
  std::size_t left = stages.size() * plan_.passes.size();
  int turn = 0;
  for (const Stage& stage : stages) {
    context_.check_cancelled();
    for (const Pass& pass : plan_.passes) {
      Block next{--left == 0 ? to.data : between_[turn].data()};
      for (int axis = 0; axis < axis_count; ++axis) {
        ahead[axis] -= pass.window[axis] / 2;
        next.begin[axis] = std::max<std::int64_t>(to.begin[axis] - ahead[axis], 0);
        next.count[axis] =
            std::min(to.begin[axis] + to.count[axis] + ahead[axis], plan_.shape[axis]) - next.begin[axis];
      }
      run(pass, stage, from, next);
      from = next;
      turn ^= 1;
    }
  }
}

std::vector<NamedArgument> Filter::arguments(const Pass& pass, const Stage& stage, const Block& from,
                                             const Block& to) const {
  const Sizes in_strides = strides_of(from.count);
  const Sizes out_strides = strides_of(to.count);
  const auto extent = [&](int axis) {
    const std::int64_t before = (pass.window[axis] - (stage.is_mirrored ? 1 : 0)) / 2;
    return Extent{plan_.shape[axis], from.begin[axis], from.count[axis],  in_strides[axis],
                  to.begin[axis],    to.count[axis],   out_strides[axis], before};
  };
  const auto [items, planes, rows, columns] = pass.roles;
  return {{"samples", from.data},
          {"items", extent(items)},
          {"planes", extent(planes)},
          {"rows", extent(rows)},
          {"columns", extent(columns)},
          {"rule", stage.rule},
          {"column_count", to.count[columns]}};
}

void Filter::run(const Pass& pass, const Stage& stage, const Block& from, const Block& to) {
  if (pass.pads_keys()) return run_padded(pass, stage, from, to);
  if (pass.method == Method::bits) {
    const Block padded{nullptr, to.begin, with_windows(to.count, pass.window)};
    return bits_->run(arguments(pass, stage, from, padded), stage.rule, to.data, to.count);
  }
  const auto [items, planes, rows, columns] = pass.roles;
  std::vector<NamedArgument> all = arguments(pass, stage, from, to);
  all.insert(all.end(), {{"results", to.data},
                         {"window", static_cast<int>(pass.window[planes])},
                         {"item_count", to.count[items]},
                         {"plane_count", to.count[planes]},
                         {"row_count", to.count[rows]}});
  context_.launch(pass.method == Method::network ? "rank_network" : "rank_lines", all);
}

void Filter::run_padded(const Pass& pass, const Stage& stage, const Block& from, const Block& to) {
  const Sizes sizes = with_windows(to.count, pass.window);
  std::vector<NamedArgument> padding = arguments(pass, stage, from, {nullptr, to.begin, sizes});
  padding.insert(padding.end(), {{"padded", padded_[0]}, {"row_count", product(sizes) / sizes[last_axis]}});
  context_.launch("rank_pad", padding);

  Padded padded{};
  std::ranges::copy(to.count, padded.counts);
  std::ranges::copy(strides_of(sizes), padded.strides);
  const auto take = [&](std::string_view job, Range runs, int span) {
    context_.launch(job, {{"keys", padded_[0]},
                          {"results", to.data},
                          {"padded", padded},
                          {"runs", runs_.as<Run>() + runs.begin},
                          {"run_count", static_cast<int>(runs.size())},
                          {"rule", stage.rule},
                          {"rank", pass.rank},
                          {"span", span},
                          {"is_first", runs.begin == 0},
                          {"row_count", product(to.count) / to.count[last_axis]},
                          {"column_count", to.count[last_axis]}});
  };
  if (pass.method == Method::search) return take("rank_search", {0, std::ssize(pass.runs)}, 1);

  Range runs;
  for (int span = 1;; span *= 2) {
    runs = {runs.end, std::ranges::upper_bound(pass.runs, span, {}, span_of) - pass.runs.begin()};
    if (runs.size() > 0) take("rank_runs", runs, span);
    if (runs.end == std::ssize(pass.runs)) return;
    context_.launch("rank_doubling", {{"keys", padded_[0]},
                                      {"doubled", padded_[1]},
                                      {"count", product(sizes) - (2 * span - 1)},
                                      {"span", span}});
    std::swap(padded_[0], padded_[1]);
  }
}

}  // namespace kiln::image::ranks
