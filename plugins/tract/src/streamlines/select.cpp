#include <algorithm>
#include <array>
#include <kiln/device_state.hpp>
#include <kiln/error.hpp>
#include <kiln/sizes.hpp>
#include <utility>

#include "common/prefix_sum.hpp"
#include "common/streamlines.hpp"
#include "streamlines/launch.hpp"
#include "streamlines/operations.hpp"
#include "streamlines/regions.hpp"

namespace kiln::tract {
namespace selection {
namespace {

using ::tract::verdict_kinds;

constexpr std::array<const char*, verdict_kinds> verdict_names = {"accepted", "too_short", "too_long",
                                                                  "excluded", "not_included"};

struct Rules {
  std::uint64_t shortest = 0;  ///< In the kernels' unit of length.
  std::uint64_t longest = UINT64_MAX;
  std::optional<std::int64_t> stop_after;
  RegionImage include;
  RegionImage exclude;
  bool has_exclude;
};

Rules read_rules(const Step& step) {
  Rules rules{.stop_after = step.param("stop_after").as<std::optional<std::int64_t>>(),
              .include = {step, "include", RegionImage::Use::each},
              .exclude = {step, "exclude", RegionImage::Use::any},
              .has_exclude = step.has_input("exclude")};
  // Twenty steps of 1.5 mm meet a limit of 30 mm, however their points were rounded.
  constexpr double slack_mm = 1e-3;
  const auto in_units = [](double mm) {
    return static_cast<std::uint64_t>(std::max(mm, 0.0) * ::tract::length_units_per_mm);
  };
  const double shortest = step.param("min_length").as_number();
  rules.shortest = in_units(shortest - slack_mm);
  if (const Value& longest = step.param("max_length"); !longest.is_null()) {
    if (longest.as_number() < shortest) step.refuse_param("max_length", "this is less than `min_length`");
    rules.longest = in_units(longest.as_number() + slack_mm);
  }
  return rules;
}

/// What is kept for each streamline of a slab. `counts` and `sums` serve both prefix sums in turn.
struct Workspace {
  std::int64_t capacity = 0;
  Buffer verdicts;
  Buffer counts;
  Buffer sums;
  Buffer sources;

  static std::size_t bytes(std::int64_t capacity) {
    return buffer_bytes<::tract::Verdict>(capacity + 1) + buffer_bytes<std::int32_t>(capacity + 1) +
           2 * buffer_bytes<std::int64_t>(capacity + 1);
  }

  /// Leaves room for the next slabs to be a little larger, within what was planned.
  void reserve(Context& context, std::int64_t streamlines, std::int64_t planned) {
    if (streamlines <= capacity) return;
    *this = {};
    capacity = std::max(streamlines, std::min(2 * streamlines, planned));
    const std::int64_t entries = capacity + 1;
    verdicts = context.allocate(entries * sizeof(::tract::Verdict));
    counts = context.allocate(entries * sizeof(std::int32_t));
    sums = context.allocate(entries * sizeof(std::int64_t));
    sources = context.allocate(entries * sizeof(std::int64_t));
  }
};

class SelectTask : public Task {
 public:
  SelectTask(Context& context, Rules rules, std::int64_t planned_streamlines)
      : context_(context),
        rules_(std::move(rules)),
        planned_streamlines_(planned_streamlines),
        prefix_sum_(context, planned_streamlines),
        tallies_(context.upload(std::vector<std::uint64_t>(verdict_kinds))) {}

  void run(const Slab& slab) override {
    const RaggedView& in = slab.ragged_input("streamlines");
    if (wanted() == 0) return context_.end_at(slab.items.begin);
    if (in.lists == 0) return;
    if (!regions_) regions_ = {rules_.include.upload(context_, slab), rules_.exclude.upload(context_, slab)};
    work_.reserve(context_, in.lists, planned_streamlines_);
    launch_over(context_, "select_judge", in,
                {{"shortest", rules_.shortest},
                 {"longest", rules_.longest},
                 {"include", regions_->first},
                 {"exclude", regions_->second},
                 {"verdicts", work_.verdicts},
                 {"is_accepted", work_.counts}});
    const std::int64_t taken = std::min(sum_counts(in.lists), wanted());
    launch_over(context_, "select_list", in,
                {{"verdicts", work_.verdicts},
                 {"ranks", work_.sums},
                 {"wanted", wanted()},
                 {"sources", work_.sources},
                 {"sizes", work_.counts},
                 {"tallies", tallies_}});
    judged_ += in.lists;
    accepted_ += taken;
    // Only this task sees the whole input, which may then be endless.
    if (rules_.stop_after) warn_if_fruitless();
    if (taken == 0) return;

    const RaggedView out = context_.ragged_output("selected", taken, sum_counts(taken));
    context_.copy(out.offsets, work_.sums.data(), (taken + 1) * sizeof(std::int64_t));
    launch_over(context_, "select_gather", {in.data, out.offsets, taken},
                {{"sources", work_.sources}, {"gathered", out.data}});
    if (wanted() == 0) context_.end_at(slab.items.end);
  }

  State save(const Slab& /*whole_ports*/) override {
    State state;
    save_memory(context_, state, "tallies", tallies_.data(), tallies_.bytes());
    state.put("judged", judged_);
    state.put("accepted", accepted_);
    return state;
  }

  void restore(const State& state, const Slab& /*whole_ports*/) override {
    merge_memory<std::uint64_t>(context_, state, "tallies", tallies_.data(), tallies_.bytes());
    judged_ += state.get<std::int64_t>("judged");
    accepted_ += state.get<std::int64_t>("accepted");
  }

  void finish(const Slab& /*whole_ports*/) override {
    std::array<std::uint64_t, verdict_kinds> tallies{};
    context_.download(tallies.data(), tallies_.data(), sizeof(tallies));
    for (std::size_t kind = 0; kind < tallies.size(); ++kind)
      context_.report(verdict_names[kind], tallies[kind]);
    warn_if_fruitless();
    if (rules_.has_exclude && tallies[::tract::excluded] == 0 && tallies[::tract::accepted] > 0)
      context_.warn(
          "no streamline was rejected for entering 'exclude'; is it in the same space as they are?");
    if (rules_.stop_after && wanted() > 0) {
      context_.warn(
          fmt::format("the input ran out with {} of the {} streamlines accepted that `stop_after` asks for",
                      tallies[::tract::accepted], *rules_.stop_after));
    }
  }

 private:
  [[nodiscard]] std::int64_t wanted() const { return rules_.stop_after.value_or(INT64_MAX) - accepted_; }

  void warn_if_fruitless() {
    constexpr std::int64_t patience = 100'000;
    if (accepted_ > 0 || judged_ < patience) return;
    context_.warn(
        fmt::format("none of the first {} streamlines was accepted; check the limits and regions, and how "
                    "the tracker stops",
                    patience));
  }

  std::int64_t sum_counts(std::int64_t count) {
    return prefix_sum_(work_.counts.as<std::int32_t>(), count, work_.sums.as<std::int64_t>());
  }

  Context& context_;
  Rules rules_;
  std::int64_t judged_ = 0;
  std::int64_t accepted_ = 0;
  std::int64_t planned_streamlines_;
  PrefixSum prefix_sum_;
  Buffer tallies_;
  Workspace work_;
  std::optional<std::pair<::tract::Regions, ::tract::Regions>> regions_;
};

}  // namespace
}  // namespace selection

Plan plan_select(Step& step) {
  const ArraySpec& streamlines = step.input("streamlines");
  require_streamlines(streamlines);
  const selection::Rules rules = selection::read_rules(step);
  for (const char* job : {"select_judge", "select_list", "select_gather"}) step.use(job);
  PrefixSum::use(step);

  Plan plan;
  plan.outputs["selected"] = streamlines;
  plan.splits = {{.axes = {{"streamlines", 0}, {"selected", 0}}}};
  plan.scratch_bytes = [=](int, std::int64_t items) {
    const std::int64_t most = items * most_streamlines_per_item;
    return selection::Workspace::bytes(most) + PrefixSum::scratch_bytes(most) +
           rules.include.scratch_bytes() + rules.exclude.scratch_bytes() +
           buffer_bytes<std::uint64_t>(::tract::verdict_kinds);
  };
  plan.sharing = rules.stop_after ? Sharing::resumable : Sharing::parallel;
  plan.start = [=](Context& context) {
    return std::make_unique<selection::SelectTask>(context, rules,
                                                   context.max_items() * most_streamlines_per_item);
  };
  return plan;
}

}  // namespace kiln::tract
