#include "track/tracker.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <kiln/device_state.hpp>
#include <kiln/error.hpp>
#include <kiln/sizes.hpp>
#include <optional>

#include "common/prefix_sum.hpp"

namespace kiln::tract::track {
namespace {

// In the order of `Ending` and `Idle`.
constexpr std::array<const char*, counter_count> counter_names = {
    "ended_by_stop_map",   "ended_outside_image", "ended_without_direction", "ended_by_angle",
    "ended_by_step_limit", "seeds_outside_image", "seeds_without_peak"};

/// A buffer that grows leaves room for the next slabs to be a little larger.
template <class Element>
std::size_t roomy_bytes(std::int64_t count) {
  return buffer_bytes<Element>(count + count / 8);
}

class Tracker : public Task {
 public:
  Tracker(Context& context, std::shared_ptr<const TrackerPlan> plan)
      : context_(context),
        plan_(std::move(plan)),
        rules_(plan_->finder.rules),
        finder_(context, plan_->finder),
        prefix_sum_(context, context.max_items()),
        volumes_(context.upload(plan_->finder.source.volumes)),
        counters_(context.upload(std::vector<std::int64_t>(counter_count))),
        queue_(context.allocate(sizeof(unsigned))) {}

  void run(const Slab& slab) override {
    if (!seeds_) {
      seeds_.emplace(context_, plan_->seeds, slab);
      if (seeds_->count() < plan_->seeds.most) context_.end_at(seeds_->count());
    }
    const Range seeds{slab.items.begin, std::min(slab.items.end, seeds_->count())};
    if (seeds.size() <= 0) return;
    finder_.prepare(slab);
    try {
      track(slab, seeds);
    } catch (const Error& error) {
      if (error.status() != Status::out_of_memory) throw;
      throw Error(error.status(),
                  fmt::format("{}; allow more memory, or lower `max_peaks` to {}, for which it is planned",
                              error.what(), plan_->planned_streamlines()));
    }
  }

  State save(const Slab& /*whole_ports*/) override {
    State state;
    save_memory(context_, state, "counters", counters_.data(), counters_.bytes());
    state.put("seed_points", seed_points_);
    state.put("streamlines", streamline_count_);
    state.put("points", point_count_);
    return state;
  }

  void restore(const State& state, const Slab& /*whole_ports*/) override {
    merge_memory<std::int64_t>(context_, state, "counters", counters_.data(), counters_.bytes());
    seed_points_ += state.get<std::int64_t>("seed_points");
    streamline_count_ += state.get<std::int64_t>("streamlines");
    point_count_ += state.get<std::int64_t>("points");
  }

  void finish(const Slab& /*whole_ports*/) override {
    std::array<std::int64_t, counter_count> counts{};
    context_.download(counts.data(), counters_.data(), sizeof counts);
    context_.report("seed_points", seed_points_);
    context_.report("streamlines", streamline_count_);
    context_.report("points", point_count_);
    const double steps = static_cast<double>(point_count_ - streamline_count_);
    context_.report("mean_length_mm", streamline_count_ > 0
                                          ? steps * plan_->step_mm / static_cast<double>(streamline_count_)
                                          : 0.0);
    context_.report("step_mm", plan_->step_mm);
    context_.report("sh_order", plan_->finder.source.order);
    for (int i = 0; i < counter_count; ++i) context_.report(counter_names.at(i), counts.at(i));

    if (const std::int64_t cut = counts[static_cast<int>(Ending::step_limit)]; 50 * cut > streamline_count_) {
      context_.warn(fmt::format("{} of {} halves were cut off at {:g} mm by `max_steps`", cut,
                                2 * streamline_count_, rules_.max_steps * plan_->step_mm));
    }
    if (const std::int64_t outside = counts[static_cast<int>(Idle::seed_outside)]; outside > 0) {
      context_.warn(fmt::format("{} of {} seed points lie outside the image; are both in the same space?",
                                outside, seed_points_));
    } else if (streamline_count_ == 0) {
      context_.warn("no seed point has a peak, so there are no streamlines");
    } else if (point_count_ == streamline_count_) {
      context_.warn("no streamline got beyond its seed point; check the stop map and its threshold");
    }
  }

 private:
  template <class Element>
  Element* room(Buffer& buffer, std::int64_t count) {
    if (buffer.bytes() < count * sizeof(Element)) {
      buffer = {};
      buffer = context_.allocate(roomy_bytes<Element>(count));
    }
    return buffer.as<Element>();
  }

  void track(const Slab& slab, Range seeds) {
    const Batch batch = queue_up(find_starts(slab, seeds), seeds.begin);
    seed_points_ += seeds.size();
    if (batch.count == 0) return;

    StopMap stop = plan_->stop;
    if (slab.inputs.contains("stop_map")) stop.values = slab.input("stop_map").data;
    finder_.launch(stop, batch, {});
    write_points(batch);
  }

  Starts find_starts(const Slab& slab, Range seeds) {
    const auto count = static_cast<int>(seeds.size());
    auto* positions = room<Position>(positions_, count);
    seeds_->place(slab, seeds, rules_, positions);
    const auto longest_side = static_cast<unsigned>(std::ranges::max(plan_->finder.source.grid.shape));
    const Starts starts{
        positions,
        room<std::uint16_t>(peaks_, seeds.size() * rules_.max_peaks),
        room<int>(peak_counts_, count),
        room<int>(district_counts_, Starts::districts),
        room<int>(ranks_, count),
        Position::fraction_bits + static_cast<int>(std::bit_width(longest_side - 1)) - Starts::district_bits,
        count};
    context_.fill(starts.district_counts, 0, Starts::districts * sizeof(int));
    context_.launch("track_starts", {{"image", finder_.unprepared(slab)},
                                     {"volumes", volumes_},
                                     {"tables", finder_.tables()},
                                     {"rules", rules_},
                                     {"starts", starts},
                                     {"counters", counters_},
                                     {"count", count}});
    return starts;
  }

  Batch queue_up(const Starts& starts, std::int64_t first_seed) {
    auto* places = room<std::int64_t>(places_, starts.count + 1);
    auto* turns = room<std::int64_t>(turns_, Starts::districts + 1);
    prefix_sum_(starts.district_counts, Starts::districts, turns);
    const std::int64_t total = prefix_sum_(starts.peak_counts, starts.count, places);
    const Batch batch{
        room<Streamline>(streamlines_, total), room<std::uint16_t>(headings_, total * 2 * rules_.max_steps),
        room<int>(point_counts_, total),       queue_.as<unsigned>(),
        counters_.as<unsigned long long>(),    first_seed,
        static_cast<unsigned>(total)};
    context_.fill(batch.queue, 0, sizeof *batch.queue);
    context_.launch("track_list", {{"starts", starts},
                                   {"max_peaks", rules_.max_peaks},
                                   {"places", places},
                                   {"turns", turns},
                                   {"streamlines", batch.streamlines},
                                   {"count", starts.count}});
    return batch;
  }

  void write_points(const Batch& batch) {
    const std::int64_t count = batch.count;
    auto* offsets = room<std::int64_t>(offsets_, count + 1);
    const std::int64_t points = prefix_sum_(batch.point_counts, count, offsets);
    const RaggedView output = context_.ragged_output("streamlines", count, points);
    context_.copy(output.offsets, offsets, (count + 1) * sizeof *offsets);

    GridMap to_world{};
    std::ranges::copy(plan_->finder.source.grid.shape, to_world.shape);
    for (int i = 0; i < std::ssize(to_world.rows); ++i) {
      const double entry = plan_->finder.source.grid.to_world.rows.at(i);
      to_world.rows[i] = static_cast<float>(i % 4 == 3 ? entry : entry / Position::one);
    }
    context_.launch("track_points", {{"batch", batch},
                                     {"vectors", finder_.tables().vectors},
                                     {"rules", rules_},
                                     {"to_world", to_world},
                                     {"offsets", offsets},
                                     {"points", output.data},
                                     {"count", count}});
    streamline_count_ += count;
    point_count_ += points;
  }

  Context& context_;
  std::shared_ptr<const TrackerPlan> plan_;
  const Rules& rules_;
  Finder finder_;
  PrefixSum prefix_sum_;
  std::optional<SeedSource> seeds_;
  Buffer volumes_, counters_, queue_, district_counts_, turns_;
  Buffer positions_, peaks_, peak_counts_, ranks_, places_;  // For each seed point.
  Buffer streamlines_, headings_, point_counts_, offsets_;   // For each streamline.
  std::int64_t seed_points_ = 0;
  std::int64_t streamline_count_ = 0;
  std::int64_t point_count_ = 0;
};

}  // namespace

int TrackerPlan::planned_streamlines() const { return std::min(finder.rules.max_peaks, 3); }

std::size_t TrackerPlan::scratch_bytes(std::int64_t seed_points) const {
  const Rules& rules = finder.rules;
  const std::int64_t streamlines = seed_points * planned_streamlines();
  const std::size_t fixed = finder.scratch_bytes() + buffer_bytes<unsigned>(seeds.mask_voxels) +
                            buffer_bytes(finder.source.volumes) + buffer_bytes<std::int64_t>(counter_count) +
                            buffer_bytes<unsigned>(1) + roomy_bytes<int>(Starts::districts) +
                            roomy_bytes<std::int64_t>(Starts::districts + 1);
  const std::size_t for_seeds = PrefixSum::scratch_bytes(seed_points) + roomy_bytes<Position>(seed_points) +
                                roomy_bytes<std::uint16_t>(seed_points * rules.max_peaks) +
                                2 * roomy_bytes<int>(seed_points) +
                                roomy_bytes<std::int64_t>(seed_points + 1);
  return fixed + for_seeds + roomy_bytes<Streamline>(streamlines) +
         roomy_bytes<std::uint16_t>(streamlines * 2 * rules.max_steps) + roomy_bytes<int>(streamlines) +
         roomy_bytes<std::int64_t>(streamlines + 1);
}

std::unique_ptr<Task> start_tracker(Context& context, std::shared_ptr<const TrackerPlan> plan) {
  return std::make_unique<Tracker>(context, std::move(plan));
}

}  // namespace kiln::tract::track
