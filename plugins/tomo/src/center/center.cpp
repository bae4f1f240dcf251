#include "center/center.hpp"

#include <algorithm>
#include <cmath>
#include <kiln/error.hpp>
#include <optional>
#include <set>
#include <utility>

#include "center/attenuation.hpp"
#include "center/overlap_search.hpp"
#include "center/search.hpp"
#include "common/axes.hpp"
#include "common/overlap.hpp"

namespace kiln::tomo {
namespace {

using Outcome = CenterSearch::Outcome;

[[noreturn]] void refuse_out_of_range(std::int64_t row, double center) {
  refuse(
      "cannot find the centre of row {}: the best trial, {}, is at the end of the range searched; "
      "give `center` as a number, or another `search_range`",
      row, center);
}

/// Found, uncertain, and nothing to see, in the order of `Outcome`, whose last is never saved.
constexpr std::string_view outcome_letters = "FUN";

void put_results(State& state, const std::vector<CenterSearch::Result>& results) {
  std::vector<double> centers;
  std::string outcomes;
  for (const auto& [outcome, center] : results) {
    centers.push_back(center);
    outcomes += outcome_letters.at(static_cast<std::size_t>(outcome));
  }
  state.put("centers", centers);
  state.put_bytes("outcomes", outcomes);
}

std::vector<CenterSearch::Result> get_results(const State& state) {
  std::vector<CenterSearch::Result> results;
  for (const double center : state.get_vector<double>("centers")) {
    const std::size_t outcome = outcome_letters.find(state.bytes("outcomes").at(results.size()));
    results.push_back({static_cast<Outcome>(outcome), center});
  }
  return results;
}

/// Reports one centre, or a list of them.
struct CenterReport {
  std::int64_t columns = 0;
  bool half_acquisition = false;

  void operator()(Context& context, const Value& center) const {
    context.report("center", center);
    if (!half_acquisition) return;
    Value::List overlaps;
    Value::List sides;
    for (const Value& each : center.is_list() ? center.as_list() : Value::List{center}) {
      const Overlap overlap(each.as_number(), columns);
      overlaps.emplace_back(std::round(overlap.columns * 1e6) / 1e6);
      sides.emplace_back(overlap.is_left ? "left" : "right");
    }
    context.report("overlap", center.is_list() ? Value(overlaps) : overlaps[0]);
    context.report("side", center.is_list() ? Value(sides) : sides[0]);
  }
};

/// Passes on one centre, or one for each row.
class GivenTask : public Task {
 public:
  GivenTask(Context& context, Value center, const CenterReport& report)
      : context_(context), center_(std::move(center)), report_(report) {}

  void run(const Slab& slab) override {
    if (!center_.is_list()) return;
    const ArrayView& out = slab.output("center");
    for (std::int64_t i = 0; i < out.shape[0]; ++i) {
      out.as<double>()[i] = center_.as_list()[out.offset[0] + i].as_number();
    }
  }

  void finish(const Slab& whole_ports) override {
    if (!center_.is_list()) *whole_ports.output("center").as<double>() = center_.as_number();
    report_(context_, center_);
  }

 private:
  Context& context_;
  Value center_;
  CenterReport report_;
};

template <class Search>
class OneRowTask : public Task {
 public:
  OneRowTask(Context& context, const Attenuation::Setup& input, const typename Search::Setup& setup,
             std::int64_t row, const CenterReport& report)
      : context_(context),
        attenuation_(context, input),
        search_(context, setup),
        row_(row),
        report_(report) {}

  void run(const Slab& slab) override {
    const ArrayView sinogram = attenuation_.of(slab);
    const auto [outcome, center] = search_.find(sinogram, row_ - sinogram.offset[row_axis]);
    if (outcome == Outcome::out_of_range) refuse_out_of_range(row_, center);
    if (outcome == Outcome::featureless) {
      refuse(
          "cannot find the centre: row {} shows nothing that mirrors about a column in the range searched; "
          "give `center` as a number, or search another row or range",
          row_);
    }
    found_ = {outcome, center};
  }

  void finish(const Slab& whole_ports) override {
    const auto [outcome, center] = found_.value();
    if (outcome == Outcome::uncertain) {
      context_.warn(fmt::format(
          "the centre {} is uncertain, since opposite views of row {} do not match clearly; look at a slice",
          center, row_));
    }
    *whole_ports.output("center").as<double>() = center;
    report_(context_, center);
  }

  State save(const Slab& /*whole_ports*/) override {
    State state;
    if (found_) put_results(state, {*found_});
    return state;
  }

  void restore(const State& state, const Slab& /*whole_ports*/) override {
    if (state.has("centers")) found_ = get_results(state).at(0);
  }

 private:
  Context& context_;
  Attenuation attenuation_;
  Search search_;
  std::int64_t row_;
  CenterReport report_;
  std::optional<CenterSearch::Result> found_;
};

/// Rows of air are common above and below a sample, so a featureless row takes its predecessor's centre. One
/// task must therefore see all rows, in order.
template <class Search>
class EachRowTask : public Task {
 public:
  EachRowTask(Context& context, const Attenuation::Setup& input, const typename Search::Setup& setup,
              const CenterReport& report)
      : context_(context),
        attenuation_(context, input),
        search_(context, setup),
        report_(report),
        middle_((setup.columns - 1) / 2.0) {}

  void run(const Slab& slab) override {
    const ArrayView sinogram = attenuation_.of(slab);
    for (std::int64_t i = 0; i < sinogram.shape[row_axis]; ++i) {
      const std::int64_t row = sinogram.offset[row_axis] + i;
      // Slabs that overlap bring some rows twice.
      if (rows_.empty()) first_row_ = row;
      if (row - first_row_ == std::ssize(rows_)) rows_.push_back(find(sinogram, i));
      slab.output("center").as<double>()[i] = rows_.at(row - first_row_).center;
    }
  }

  void finish(const Slab& /*whole_ports*/) override {
    const std::int64_t featureless = std::ranges::count(rows_, Outcome::featureless, &Row::outcome);
    const std::int64_t uncertain = std::ranges::count(rows_, Outcome::uncertain, &Row::outcome);
    if (featureless == std::ssize(rows_)) {
      refuse(
          "cannot find the centre: no row shows anything that mirrors about a column in the range searched; "
          "give `center` as a number");
    }
    if (featureless > 0) {
      context_.warn(fmt::format(
          "featureless rows took the centre of the row before them, or else the detector's middle: {}",
          featureless));
    }
    if (uncertain > 0) {
      context_.warn(fmt::format(
          "rows have an uncertain centre, since their opposite views do not match clearly: {}", uncertain));
    }
    Value::List centers;
    for (const Row& row : rows_) centers.emplace_back(row.center);
    report_(context_, centers);
    context_.report("featureless_rows", featureless);
  }

  State save(const Slab& /*whole_ports*/) override {
    State state;
    state.put("first_row", first_row_);
    put_results(state, rows_);
    return state;
  }

  void restore(const State& state, const Slab& /*whole_ports*/) override {
    first_row_ = state.get<std::int64_t>("first_row");
    rows_ = get_results(state);
  }

 private:
  using Row = CenterSearch::Result;

  Row find(const ArrayView& sinogram, std::int64_t index) {
    context_.check_cancelled();
    const auto [outcome, center] = search_.find(sinogram, index);
    if (outcome == Outcome::out_of_range) refuse_out_of_range(sinogram.offset[row_axis] + index, center);
    if (outcome != Outcome::featureless) return {outcome, center};
    return {outcome, rows_.empty() ? middle_ : rows_.back().center};
  }

  Context& context_;
  Attenuation attenuation_;
  Search search_;
  CenterReport report_;
  double middle_;
  std::int64_t first_row_ = 0;
  std::vector<Row> rows_;
};

/// One centre, ready before the main pass, from these rows alone.
Plan one_center(Range rows) {
  Plan plan;
  plan.outputs["center"] = ArraySpec::of(DType::float64, {});
  plan.splits = {{.axes = {{"sinogram", row_axis}}, .sample = rows}};
  plan.sharing = Sharing::parallel;
  return plan;
}

Plan center_for_each_row(const ArraySpec& sinogram) {
  Plan plan;
  plan.outputs["center"] = {.dtype = DType::float64, .axes = {sinogram.axes[row_axis]}};
  plan.splits = {{.axes = {{"sinogram", row_axis}, {"center", 0}}}};
  plan.sharing = Sharing::parallel;
  return plan;
}

// The back projector can batch only rows whose centres differ by whole columns.
void note_fractions(Plan& plan, std::int64_t count) {
  set(plan.outputs.at("center").attributes, "fractions", count);
}

// The back projector sizes the slices of a half-acquisition scan by it.
void note_range(Plan& plan, const Value& lowest, const Value& highest) {
  set(plan.outputs.at("center").attributes, "range", Value::List{lowest, highest});
}

/// The usual cause is the centre of the whole detector, given for a cropped or binned one.
void warn_if_near_edge(Step& step, double center, std::int64_t last) {
  if (std::min(center, last - center) >= 0.1 * last) return;
  step.warn(
      fmt::format("the centre {} lies at the edge of the columns 0 to {}; count it after any cropping and "
                  "binning, or set `half_acquisition`",
                  center, last));
}

Plan plan_given(Step& step, const ArraySpec& sinogram, const Value& center, const CenterReport& report) {
  const std::int64_t rows = sinogram.axes[row_axis].size;
  const std::int64_t last = sinogram.axes[column_axis].size - 1;
  if (center.is_list() && std::ssize(center.as_list()) != rows) {
    step.refuse_param("center", fmt::format("the list has {} centres, but the sinogram has {} rows",
                                            center.as_list().size(), rows));
  }
  const Value::List centers = center.is_list() ? center.as_list() : Value::List{center};
  for (const Value& each : centers) {
    if (!(each.as_number() >= 0 && each.as_number() <= last)) {
      step.refuse_param(
          "center", fmt::format("{} is off the detector, whose columns are 0 to {}", each.to_string(), last));
    }
  }
  if (!report.half_acquisition) warn_if_near_edge(step, centers.front().as_number(), last);
  Plan plan = center.is_list() ? center_for_each_row(sinogram) : one_center({});
  if (center.is_list()) {
    std::set<std::int64_t> fractions;
    for (const Value& each : center.as_list())
      fractions.insert(std::llround(each.as_number() * 0x1p24) % (1 << 24));
    note_fractions(plan, std::ssize(fractions));
  }
  const auto [lowest, highest] = std::ranges::minmax(centers, {}, &Value::as_number);
  note_range(plan, lowest, highest);
  plan.start = [=](Context& context) { return std::make_unique<GivenTask>(context, center, report); };
  return plan;
}

template <class Search>
Plan plan_search(Step& step, const ArraySpec& sinogram, const Value& center, const CenterReport& report) {
  const Attenuation::Setup input = Attenuation::declare(step);
  const typename Search::Setup setup = Search::declare(step, sinogram);
  Plan plan;
  if (center.as_string() == "per_row") {
    plan = center_for_each_row(sinogram);
    plan.sharing = Sharing::resumable;
    const double per_column = 1 / step.param("search_step").as_number();
    if (per_column == std::round(per_column)) note_fractions(plan, std::llround(per_column));
    plan.start = [=](Context& context) {
      return std::make_unique<EachRowTask<Search>>(context, input, setup, report);
    };
  } else {
    const std::int64_t row = chosen_row(step, sinogram.axes[row_axis].size);
    plan = one_center({row, row + 1});
    plan.start = [=](Context& context) {
      return std::make_unique<OneRowTask<Search>>(context, input, setup, row, report);
    };
  }
  note_range(plan, setup.lowest, setup.highest);
  plan.scratch_bytes = [input, bytes = Search::scratch_bytes(setup)](int split, std::int64_t max_items) {
    return bytes + Attenuation::scratch_bytes(input, split, max_items);
  };
  return plan;
}

}  // namespace

std::int64_t chosen_row(const Step& step, std::int64_t rows) {
  const Value& row = step.param("row");
  if (row.is_null()) return rows / 2;
  if (row.as_int() >= rows) {
    step.refuse_param("row", fmt::format("the sinogram has rows 0 to {}, not {}", rows - 1, row.as_int()));
  }
  return row.as_int();
}

Plan plan_center(Step& step) {
  const ArraySpec& sinogram = step.input("sinogram");
  if (sinogram.elements() == 0) refuse("the sinogram is empty: {}", sinogram.to_string());
  const Value& center = step.param("center");
  const CenterReport report{sinogram.axes[column_axis].size, step.param("half_acquisition").as_bool()};
  const auto plan_either_search =
      report.half_acquisition ? plan_search<OverlapSearch> : plan_search<CenterSearch>;
  Plan plan = center.is_string() ? plan_either_search(step, sinogram, center, report)
                                 : plan_given(step, sinogram, center, report);
  if (report.half_acquisition) set(plan.outputs.at("center").attributes, "half_acquisition", true);
  Calibrator::cut_by_row(step, plan.splits[0]);
  return plan;
}

}  // namespace kiln::tomo
