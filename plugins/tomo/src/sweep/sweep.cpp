// tomo.center_sweep: one row, reconstructed about each of a run of centres.
#include "sweep/sweep.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <kiln/error.hpp>
#include <kiln/text.hpp>
#include <optional>
#include <utility>

#include "backproject/reconstructor.hpp"
#include "center/center.hpp"
#include "common/axes.hpp"
#include "formats/staging.hpp"
#include "sweep/contact_sheet.hpp"

namespace kiln::tomo {
namespace sweep {

constexpr std::int64_t most_centers = 400;

/// Evenly spaced centres, all on the detector.
struct Trials {
  std::int64_t count = 0;
  double step = 0;
  double last_column = 0;
  std::optional<double> first = {};  ///< Else they lie about the input `center`.

  [[nodiscard]] double span() const { return static_cast<double>(count - 1) * step; }
  [[nodiscard]] double first_about(double center) const {
    return std::max(0.0, std::min(center - span() / 2, last_column - span()));
  }
  /// Rounded, so that a step of 0.1 gives numbers that a user can type.
  [[nodiscard]] std::vector<double> from(double start) const {
    std::vector<double> centers(count);
    for (std::int64_t i = 0; i < count; ++i)
      centers[i] = std::round((start + static_cast<double>(i) * step) * 1e6) / 1e6;
    return centers;
  }
};

struct Sheet {
  std::filesystem::path path;
  int tile = 0;
  std::optional<GreyWindow> window;
  float masked = 0;
};

struct Setup {
  Trials trials;
  Reconstructor::Setup reconstructor;
  std::optional<Sheet> sheet = {};
};

class SweepTask : public Task {
 public:
  SweepTask(Context& context, const Setup& setup)
      : context_(context), setup_(setup), reconstructor_(context, setup.reconstructor, 1) {}

  void run(const Slab& slab) override {
    if (slab.input("sinogram").shape[row_axis] != 1) fail("a sweep must be given its one row");
    const Trials& trials = setup_.trials;
    centers_ =
        trials.from(trials.first ? *trials.first : trials.first_about(*slab.input("center").as<double>()));
    Slab trial = slab;
    for (std::int64_t i = 0; i < trials.count; ++i) {
      context_.check_cancelled();
      trial.inputs["center"] = {&centers_[i], DType::float64, {}, {}};
      trial.outputs["volume"] = slice_of(slab, i);
      reconstructor_.apply(trial);
      trial.owned.end = trial.owned.begin;  // Repairs count once.
    }
  }

  void finish(const Slab& whole_ports) override {
    reconstructor_.finish();
    context_.report("centers", Value::List(centers_.begin(), centers_.end()));
    if (setup_.sheet) write_sheet(*setup_.sheet, whole_ports);
  }

 private:
  static ArrayView slice_of(const Slab& slab, std::int64_t index) {
    ArrayView slice = slab.output("slices");
    slice.shape[0] = 1;
    slice.data = slice.as<float>() + index * slice.elements();
    return slice;
  }

  void write_sheet(const Sheet& options, const Slab& whole_ports) {
    ContactSheet sheet(setup_.reconstructor.projector.size, options.tile);
    std::vector<float> pixels(slice_of(whole_ports, 0).elements());
    for (std::int64_t i = 0; i < std::ssize(centers_); ++i) {
      context_.download(pixels.data(), slice_of(whole_ports, i).data, pixels.size() * sizeof(float));
      sheet.add(pixels, fmt::format("{}", centers_[i]));
    }
    const GreyWindow window = options.window ? *options.window : sheet.usual_window(options.masked);
    sheet.write(formats::stage(context_, options.path), window);
    context_.report("window", window.as_value());
  }

  Context& context_;
  Setup setup_;
  Reconstructor reconstructor_;
  std::vector<double> centers_;
};

Trials read_trials(const Step& step, std::int64_t columns) {
  Trials trials{.step = step.param("step").as_number(), .last_column = static_cast<double>(columns - 1)};
  const auto steps_in = [&](double span) { return static_cast<std::int64_t>(span / trials.step + 1e-6); };
  const Value& range = step.param("range");
  if (range.is_null()) {
    trials.count = 2 * steps_in(std::min(step.param("reach").as_number(), trials.last_column / 2)) + 1;
    if (!step.has_input("center")) trials.first = trials.first_about(trials.last_column / 2);
  } else {
    const Value::List& ends = range.as_list();
    if (ends.size() != 2 || ends[0].as_number() < 0 || ends[1].as_number() < ends[0].as_number() ||
        ends[1].as_number() > trials.last_column) {
      step.refuse_param("range",
                        fmt::format("expected [first, last] within the detector's columns 0 to {}, not {}",
                                    trials.last_column, range.to_string()));
    }
    trials.first = ends[0].as_number();
    trials.count = steps_in(ends[1].as_number() - ends[0].as_number()) + 1;
  }
  if (trials.count > most_centers) {
    step.refuse_param("step",
                      fmt::format("the sweep would have {} centres, and {} is the most; take longer steps",
                                  trials.count, most_centers));
  }
  return trials;
}

/// What is known of the trials before the run, as tomo.center would describe one centre.
ArraySpec describe(const Step& step, const Trials& trials) {
  ArraySpec center = step.has_input("center") ? step.input("center") : ArraySpec::of(DType::float64, {});
  Value::List ends = {0, trials.last_column};
  if (const Value* known = find(center.attributes, "range")) ends = known->as_list();
  set(center.attributes, "range",
      Value::List{trials.first.value_or(trials.first_about(ends.at(0).as_number())),
                  trials.first.value_or(trials.first_about(ends.at(1).as_number())) + trials.span()});
  return center;
}

std::optional<Sheet> read_sheet(const Step& step, const ArraySpec& slices) {
  if (step.param("sheet_path").is_null()) return std::nullopt;
  return Sheet{step.path("sheet_path"), static_cast<int>(step.param("tile").as_int()),
               GreyWindow::read(step, "window"), masked_value(slices)};
}

}  // namespace sweep

Plan plan_center_sweep(Step& step) {
  ArraySpec sinogram = step.input("sinogram");
  if (sinogram.elements() == 0) refuse("the sinogram is empty: {}", sinogram.to_string());
  const std::int64_t row = chosen_row(step, sinogram.axes[row_axis].size);
  sinogram.axes[row_axis] = {.name = "row", .size = 1};
  const sweep::Trials trials = sweep::read_trials(step, sinogram.axes[column_axis].size);
  sweep::Setup setup{trials, Reconstructor::declare(step, sinogram, sweep::describe(step, trials))};

  // The pass is one slab of one row, so there is nothing to share or to resume.
  Plan plan;
  ArraySpec& slices = plan.outputs["slices"] =
      BackProjector::plan(step, setup.reconstructor.projector).outputs.at("volume");
  slices.axes[0] = {.name = "center", .size = trials.count, .spacing = trials.step};
  if (trials.first) slices.axes[0].coordinates = trials.from(*trials.first);
  if (setup.reconstructor.mask) setup.reconstructor.mask->note(slices);
  setup.sheet = sweep::read_sheet(step, slices);
  plan.splits = {{.axes = {{"sinogram", row_axis}}, .sample = Range{row, row + 1}}};
  Calibrator::cut_by_row(step, plan.splits[0]);
  plan.scratch_bytes = [=](int, std::int64_t) {
    return Reconstructor::scratch_bytes(setup.reconstructor, 1);
  };
  plan.start = [=](Context& context) { return std::make_unique<sweep::SweepTask>(context, setup); };
  return plan;
}

}  // namespace kiln::tomo
