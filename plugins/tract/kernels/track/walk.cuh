// The course of a streamline, for any way of finding directions.
//
// A `Finder` serves groups of `Finder::lanes` lanes, one streamline to each. All lanes of a group hold the
// same state. Groups that work together call it together, also those that have run out of streamlines.
#pragma once

#include <kiln/device/half.cuh>

#include "draws.cuh"
#include "peaks.cuh"

namespace tract::track {

constexpr auto rule = static_cast<Rule>(RULE);

template <int Lanes>
class Walker {
 public:
  Position at{};
  int heading = 0;

  __device__ Walker(const Batch& batch, const Rules& rules) : batch_(batch), rules_(rules) {}

  __device__ bool is_busy() const { return index_ < batch_.count; }
  __device__ Draws draws() const { return draws_.at(half_, steps_, attempt_); }

  __device__ void take_next() {
    index_ = Group::from_last_lane(is_scribe() ? atomicAdd(batch_.queue, 1u) : 0u);
    if (!is_busy()) return;
    const Streamline& streamline = batch_.streamlines[index_];
    at = streamline.start;
    heading = streamline.heading;
    reverse_ = heading ^ 1;
    draws_ = Draws::of_streamline(batch_.first_seed + streamline.seed, streamline.peak);
    half_ = steps_ = attempt_ = 0;
  }

  /// Whether the half goes on, to draw again, though the search gave no heading.
  __device__ bool retries(int failure) {
    return is_resampled && (failure == no_direction || rules_.retries_turns) && ++attempt_ < rules_.attempts;
  }

  /// Whether another step may follow.
  __device__ bool step(int new_heading, Position next) {
    if (is_scribe()) batch_.headings[(2ull * index_ + half_) * rules_.max_steps + steps_] = new_heading;
    if (half_ == 0 && steps_ == 0) reverse_ = new_heading ^ 1;
    at = next;
    heading = new_heading;
    attempt_ = 0;
    return ++steps_ < rules_.max_steps;
  }

  __device__ void end_half(Ending ending) {
    Streamline& streamline = batch_.streamlines[index_];
    if (is_scribe()) {
      atomicAdd(batch_.counters + static_cast<int>(ending), 1ull);
      streamline.steps[half_] = steps_;
      if (half_ == 1) batch_.point_counts[streamline.place] = streamline.steps[0] + 1 + steps_;
    }
    if (half_ == 1) return take_next();
    at = streamline.start;
    heading = reverse_;
    half_ = 1;
    steps_ = attempt_ = 0;
  }

 private:
  using Group = kiln::LaneGroup<Lanes>;

  __device__ static bool is_scribe() { return Group::lane() == Lanes - 1; }

  const Batch& batch_;
  const Rules& rules_;
  Draws draws_{};
  unsigned index_ = 0;
  int reverse_ = 0;  // The heading that the second half starts from.
  int half_ = 0;
  int steps_ = 0;
  int attempt_ = 0;
};

template <class Finder>
__device__ void track(Finder& finder, const Field& field, const Rules& rules, const StopMap& stop,
                      const Batch& batch) {
  Walker<Finder::lanes> walker(batch, rules);
  walker.take_next();
  while (Finder::any(walker.is_busy())) {
    finder.evaluate(walker.at, walker.draws());
    const int choice = finder.choose(walker.heading, walker.draws(), walker.is_busy());
    if (!walker.is_busy()) continue;

    Ending ending = choice == no_direction ? Ending::no_direction : Ending::sharp_turn;
    bool goes_on = false;
    if (choice < 0) {
      goes_on = walker.retries(choice);
    } else {
      const Position next = walker.at + step_along(choice, finder.tables().vectors, rules);
      finder.expect(next);
      if (!is_inside(next, field.shape)) {
        ending = Ending::left_image;
      } else if (!may_continue<STOP_T>(stop, next)) {
        ending = Ending::stop_map;
      } else {
        ending = Ending::step_limit;
        goes_on = walker.step(choice, next);
      }
    }
    if (!goes_on) walker.end_half(ending);
  }
}

/// Writes out what a step is decided from. Each group takes one position.
template <class Finder>
__device__ void inspect(Finder& finder, const Rules& rules, const Probe& probe) {
  using Group = kiln::LaneGroup<Finder::lanes>;
  const int index = static_cast<int>(min(Group::index(), probe.count - 1ll));
  finder.evaluate(probe.positions[index], GivenDraws{probe.draws, index});
  if (Group::index() >= probe.count) return;
  for (int slot = Group::lane(); slot < slots; slot += Finder::lanes) {
    probe.odfs[static_cast<long long>(index) * slots + slot] =
        static_cast<float>(finder.odf()[slot]) / finder.gain() + odf_offset;
  }
  Peaks<Finder::lanes, typename Finder::Element> peaks(finder.odf(), finder.tables(), rules);
#pragma unroll 1
  for (int i = 0; i < most_peaks; ++i)
    probe.peaks[static_cast<long long>(index) * most_peaks + i] = peaks.next();
}

template <class Finder>
__device__ void run(const Field& field, const Tables& tables, const Rules& rules, const StopMap& stop,
                    const Batch& batch, const Probe& probe) {
  Finder finder(field, tables, rules);
  if constexpr (PROBE) {
    inspect(finder, rules, probe);
  } else {
    track(finder, field, rules, stop, batch);
  }
}

}  // namespace tract::track
