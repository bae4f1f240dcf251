#include "paganin/paganin.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <kiln/error.hpp>
#include <kiln/sizes.hpp>
#include <numbers>
#include <utility>

#include "common/axes.hpp"
#include "common/counters.hpp"
#include "common/counting_task.hpp"
#include "correct/normalizer.hpp"
#include "paganin/blur.hpp"

namespace kiln::tomo {
namespace {

/// The transform is circular, so the opposite edge leaks in: by exp(-margin / blur) / 2 of the difference.
constexpr double margin_in_blurs = 9;
/// The gain has a kink at the highest frequency, which gives even a narrow filter a tail.
constexpr std::int64_t least_margin = 16;
/// Small projections are transformed together. Their number does not follow the slab, so neither does
/// rounding.
constexpr std::int64_t batch_bytes = std::int64_t{2} << 20;

/// The least size that holds both margins and is a power of two times a small factor.
std::int64_t padded_size(std::int64_t size, double blur) {
  const std::int64_t needed = size + 2 * (least_margin + std::llround(margin_in_blurs * blur));
  std::int64_t best = 2 * needed;
  for (std::int64_t candidate : {2, 6, 10, 18, 50}) {
    while (candidate < needed) candidate *= 2;
    best = std::min(best, candidate);
  }
  return best;
}

struct PaganinSetup {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  Blur blur;
  /// Two successive rows are the real and imaginary parts of one line.
  FftSpec fft;

  [[nodiscard]] std::int64_t lines() const { return fft.shape[0]; }
  [[nodiscard]] std::int64_t length() const { return fft.shape[1]; }
  [[nodiscard]] std::size_t batch_buffer_bytes() const {
    return buffer_bytes<std::complex<float>>(fft.batch * lines() * length());
  }
};

/// The factor of the squared frequency index in the gain's denominator.
float curvature(double blur, std::int64_t size) {
  return static_cast<float>(std::pow(2 * std::numbers::pi * blur / static_cast<double>(size), 2));
}

class PaganinTask : public CountingTask {
 public:
  PaganinTask(Context& context, PaganinSetup setup)
      : context_(context),
        setup_(std::move(setup)),
        batch_(context.allocate(setup_.batch_buffer_bytes())),
        fft_(context.make_fft(setup_.fft)),
        repairs_(context, Normalizer::repair_kinds()) {
    for (const auto& [name, value] : setup_.blur.values) context.report(name, value);
    keep_counts_of(repairs_);
  }

  void run(const Slab& slab) override {
    const ArrayView& in = slab.input("transmission");
    const std::int64_t frames = in.shape[angle_axis];
    const std::int64_t pixels = setup_.rows * setup_.columns;
    const Range counted = owned_items(context_, slab, frames);
    for (std::int64_t first = 0; first < frames; first += setup_.fft.batch) {
      context_.check_cancelled();
      filter(in.as<float>() + first * pixels, slab.output("retrieved").as<float>() + first * pixels,
             std::min(setup_.fft.batch, frames - first), {counted.begin - first, counted.end - first});
    }
  }

  void finish(const Slab& /*whole_ports*/) override { repairs_.report(); }

 private:
  void filter(const float* in, float* out, std::int64_t frames, Range counted) {
    const std::vector<NamedArgument> arguments = {
        {"transmission", in},
        {"retrieved", out},
        {"padded", batch_},
        {"repairs", repairs_.buffer()},
        {"frames", frames},
        {"rows", static_cast<int>(setup_.rows)},
        {"width", static_cast<int>(setup_.columns)},
        {"lines", static_cast<int>(setup_.lines())},
        {"length", static_cast<int>(setup_.length())},
        {"row_curvature", curvature(setup_.blur.rows, 2 * setup_.lines())},
        {"column_curvature", curvature(setup_.blur.columns, setup_.length())},
        {"counted_begin", counted.begin},
        {"counted_end", counted.end}};
    // What a short batch leaves unused is transformed too, and would grow until it overflowed.
    if (frames < setup_.fft.batch) context_.fill(batch_.data(), 0, batch_.bytes());
    context_.launch("paganin_pad", arguments);
    fft_->forward(batch_.data());
    context_.launch("paganin_multiply", arguments);
    fft_->inverse(batch_.data());
    context_.launch("paganin_crop", arguments);
  }

  Context& context_;
  PaganinSetup setup_;
  Buffer batch_;
  std::unique_ptr<Fft> fft_;
  RepairCounters repairs_;
};

}  // namespace

Plan plan_paganin(Step& step) {
  const ArraySpec& input = step.input("transmission");
  if (input.elements() == 0) refuse("the input is empty: {}", input.to_string());
  PaganinSetup setup{input.axes[row_axis].size, input.axes[column_axis].size, blur_of(step, input), {}};
  setup.fft.shape = {padded_size(setup.rows, setup.blur.rows) / 2,
                     padded_size(setup.columns, setup.blur.columns)};
  setup.fft.batch = std::clamp<std::int64_t>(batch_bytes / std::int64_t(setup.batch_buffer_bytes()), 1,
                                             input.axes[angle_axis].size);
  step.use("paganin_pad");
  step.use("paganin_multiply");
  step.use("paganin_crop", {.constants = {{"TAKE_LOG", step.param("log")}}});

  Plan plan;
  plan.sharing = Sharing::parallel;
  plan.outputs["retrieved"] = input;
  plan.splits = {
      {.axes = {{"transmission", angle_axis}, {"retrieved", angle_axis}}, .granule = setup.fft.batch}};
  plan.scratch_bytes = [=](int, std::int64_t) {
    return setup.batch_buffer_bytes() + setup.fft.workspace_bytes() + RepairCounters::scratch_bytes;
  };
  plan.start = [=](Context& context) { return std::make_unique<PaganinTask>(context, setup); };
  return plan;
}

}  // namespace kiln::tomo
