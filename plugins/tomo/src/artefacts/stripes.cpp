#include <algorithm>
#include <cmath>
#include <kiln/error.hpp>
#include <kiln/sizes.hpp>
#include <numeric>

#include "artefacts/artefacts.hpp"
#include "common/axes.hpp"
#include "common/counters.hpp"
#include "common/counting_task.hpp"
#include "kernels/stripes/records.cuh"

namespace kiln::tomo {
namespace stripes {
namespace {

using namespace ::tomo::stripes;

/// Enough to fill a GPU. A larger slab is worked through in batches, so that scratch memory does not limit
/// it.
constexpr std::int64_t batch_samples = std::int64_t{1} << 25;
constexpr std::int64_t most_batch_rows = 4096;
/// Columns that are sorted at once where shared memory is too small for one.
constexpr std::int64_t most_sort_spaces = 256;
/// Keeps every launch within a grid's limits.
constexpr std::int64_t longest_axis = 2'000'000;
/// The widest medians that draw no warning.
constexpr std::int64_t columns_per_window = 10;
constexpr std::int64_t harmless_window = 5;

struct Setup {
  std::vector<int> frames;  ///< In rising order of their angles.
  std::int64_t angles = 0;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  bool removes_dead = false;
  bool removes_large = false;
  bool removes_narrow = false;
  bool sorts_in_global = false;
  int large_size = 0;
  float snr = 0;

  [[nodiscard]] bool detects() const { return removes_dead || removes_large; }
  [[nodiscard]] bool sorts() const { return removes_large || removes_narrow; }
  [[nodiscard]] std::int64_t pitch() const { return round_up(angles, 32); }
  [[nodiscard]] std::int64_t stretches() const { return ceil_div(angles, survey_angles); }
  [[nodiscard]] std::int64_t batch_rows(int split, std::int64_t max_items) const {
    const std::int64_t fitting =
        std::clamp<std::int64_t>(batch_samples / (pitch() * columns), 1, most_batch_rows);
    return std::min(fitting, slab_capacity(split, max_items, rows));
  }
};

/// A batch's arrays, side by side in one buffer. Those that the method does not need are null.
struct Scratch {
  float* values;
  float* filtered;
  int* ranks;
  long long* sort_space;
  Survey* surveys;
  Roughness* roughness;
  bool* is_noisy;
  Sources* sources;
  Means* means;
  Levelling* levellings;
  Workspace workspace;
  std::size_t bytes = 0;

  /// Without a buffer, it only adds up the bytes.
  Scratch(const Setup& setup, std::int64_t rows, BufferLayout layout = {}) {
    const auto place = [&]<class T>(T*& array, bool is_needed, std::int64_t count) {
      array = layout.place<T>(is_needed ? count : 0);
    };
    const std::int64_t columns = rows * setup.columns;
    place(values, true, columns * setup.pitch());
    place(filtered, setup.sorts(), columns * setup.pitch());
    place(ranks, setup.sorts(), columns * setup.pitch());
    place(sort_space, setup.sorts_in_global, std::min(columns, most_sort_spaces) * 2 * setup.angles);
    place(surveys, setup.detects(), columns * setup.stretches());
    place(roughness, setup.detects(), columns);
    place(is_noisy, setup.detects(), rows);
    place(sources, setup.removes_dead, columns);
    place(means, setup.removes_large, columns);
    place(levellings, setup.removes_large, columns);
    place(workspace.profiles, setup.detects(), columns);
    place(workspace.entries, setup.detects(), 2 * columns);
    bytes = layout.bytes();
  }
};

/// The jobs of a method, in the order in which they run.
std::vector<std::string_view> jobs_of(const Setup& setup) {
  std::vector<std::string_view> jobs;
  const auto add = [&](bool is_needed, std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) {
      if (is_needed) jobs.push_back(name);
    }
  };
  add(setup.detects(), {"stripes_survey", "stripes_roughness", "stripes_find_dead"});
  add(true, {"stripes_gather"});
  add(setup.sorts(), {"stripes_sort"});
  add(setup.removes_large, {"stripes_large_median", "stripes_means", "stripes_find_large", "stripes_level"});
  add(setup.removes_narrow, {"stripes_median"});
  add(true, {"stripes_scatter"});
  return jobs;
}

class StripeTask : public CountingTask {
 public:
  StripeTask(Context& context, const Setup& setup)
      : context_(context),
        setup_(setup),
        batch_rows_(setup.batch_rows(context.split(), context.max_items())),
        frames_(context.upload(setup.frames)),
        memory_(context.allocate(Scratch(setup, batch_rows_).bytes)),
        scratch_(setup, batch_rows_, BufferLayout(memory_)),
        counters_(context, {{"dead_columns", ""},
                            {"large_columns", ""},
                            {"noise_free_rows", ""},
                            {"non_finite_samples",
                             "samples that are not finite were interpolated from their neighbours"}}) {
    keep_counts_of(counters_);
  }

  void run(const Slab& slab) override {
    const ArrayView& sinograms = slab.input("sinogram");
    const std::int64_t rows = sinograms.elements() / (setup_.angles * setup_.columns);
    const Range owned = owned_items(context_, slab, rows);
    const std::int64_t even_rows = ceil_div(rows, ceil_div(rows, batch_rows_));
    for (std::int64_t first = 0; first < rows; first += even_rows) {
      const std::int64_t count = std::min(even_rows, rows - first);
      const auto within = [&](std::int64_t row) {
        return static_cast<int>(std::clamp<std::int64_t>(row - first, 0, count));
      };
      const Batch batch{.frames = frames_.as<int>(),
                        .frame_stride = rows * setup_.columns,
                        .angles = static_cast<int>(setup_.angles),
                        .rows = static_cast<int>(count),
                        .columns = static_cast<int>(setup_.columns),
                        .pitch = static_cast<int>(setup_.pitch()),
                        .counted_begin = within(owned.begin),
                        .counted_end = within(owned.end)};
      const std::int64_t offset = first * setup_.columns;
      clean(batch, sinograms.as<float>() + offset, slab.output("sinogram").as<float>() + offset);
    }
  }

  void finish(const Slab& /*whole_ports*/) override { counters_.report(); }

 private:
  void clean(const Batch& batch, const float* sinograms, float* results) {
    const std::vector<NamedArgument> arguments = {
        {"batch", batch},
        {"rows", batch.rows},
        {"sinograms", sinograms},
        {"values", scratch_.values},
        {"filtered", scratch_.filtered},
        {"cleaned", setup_.removes_narrow ? scratch_.filtered : scratch_.values},
        {"results", results},
        {"ranks", scratch_.ranks},
        {"sort_space", scratch_.sort_space},
        {"sort_spaces", most_sort_spaces},
        {"surveys", scratch_.surveys},
        {"stretches", static_cast<int>(setup_.stretches())},
        {"roughness", scratch_.roughness},
        {"is_noisy", scratch_.is_noisy},
        {"sources", scratch_.sources},
        {"means", scratch_.means},
        {"levellings", scratch_.levellings},
        {"workspace", scratch_.workspace},
        {"window", setup_.large_size},
        {"snr", setup_.snr},
        {"counters", counters_.buffer()}};
    for (const std::string_view job : jobs_of(setup_)) context_.launch(job, arguments);
  }

  Context& context_;
  Setup setup_;
  std::int64_t batch_rows_;
  Buffer frames_;
  Buffer memory_;
  Scratch scratch_;
  RepairCounters counters_;
};

/// Frames without coordinates are taken to be in order.
std::vector<int> frames_by_angle(const ArraySpec& sinogram) {
  std::vector<int> frames(sinogram.axes[angle_axis].size);
  std::iota(frames.begin(), frames.end(), 0);
  const std::vector<double> radians = radians_of(sinogram);
  if (!radians.empty()) std::ranges::stable_sort(frames, {}, [&](int i) { return radians[i]; });
  return frames;
}

/// A median that spans much of the detector flattens the sample along with the stripes.
void warn_if_wide(Step& step, const char* param, std::int64_t columns) {
  const std::int64_t window = step.param(param).as_int();
  if (window <= std::max(columns / columns_per_window, harmless_window)) return;
  step.warn(
      fmt::format("`{}` is {}, and a median of that many among only {} columns may take the sample for "
                  "stripes; lower it, and compare with a slice that keeps its rings",
                  param, window, columns));
}

Setup declare(Step& step) {
  const ArraySpec& sinogram = step.input("sinogram");
  const std::int64_t angles = sinogram.axes[angle_axis].size;
  const std::int64_t columns = sinogram.axes.back().size;
  if (sinogram.elements() == 0) refuse("the input is empty: {}", sinogram.to_string());
  if (std::max(angles, columns) > longest_axis)
    refuse("the sinogram is {}, but may have at most {} angles and columns", sinogram.to_string(),
           longest_axis);
  const auto runs = [&](std::string_view method) {
    return step.param("method").as_string() == method || step.param("method").as_string() == "combined";
  };
  Setup setup{.frames = frames_by_angle(sinogram),
              .angles = angles,
              .rows = sinogram.elements() / (angles * columns),
              .columns = columns,
              .removes_dead = runs("dead"),
              .removes_large = runs("large"),
              .removes_narrow = runs("sorting"),
              .large_size = static_cast<int>(step.param("large_size").as_int()),
              .snr = static_cast<float>(step.param("snr").as_number())};
  if (setup.removes_large) warn_if_wide(step, "large_size", columns);
  if (setup.removes_narrow) warn_if_wide(step, "size", columns);
  for (const std::string_view job : jobs_of(setup)) {
    JobRequest request{.facts = {{"angles", angles}, {"columns", columns}}};
    if (job == "stripes_median") request.constants = {{"WINDOW", step.param("size")}};
    if (job == "stripes_large_median") request.constants = {{"WINDOW", step.param("large_size")}};
    const Value::Map macros = step.use(job, request);
    if (job == "stripes_sort") setup.sorts_in_global = !find(macros, "SORT_IN_SHARED")->as_bool();
  }
  return setup;
}

}  // namespace
}  // namespace stripes

Plan plan_stripes(Step& step) {
  const stripes::Setup setup = stripes::declare(step);
  Plan plan;
  plan.outputs["sinogram"] = step.input("sinogram");
  if (step.input("sinogram").rank() == 3) plan.splits = {{.axes = {{"sinogram", row_axis}}}};
  plan.scratch_bytes = [=](int split, std::int64_t max_items) {
    return stripes::Scratch(setup, setup.batch_rows(split, max_items)).bytes + buffer_bytes(setup.frames) +
           RepairCounters::scratch_bytes;
  };
  plan.start = [=](Context& context) { return std::make_unique<stripes::StripeTask>(context, setup); };
  plan.sharing = Sharing::parallel;
  return plan;
}

}  // namespace kiln::tomo
