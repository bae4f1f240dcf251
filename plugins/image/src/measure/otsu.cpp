// image.otsu_threshold finds Otsu's threshold, and image.otsu applies it.
#include <algorithm>
#include <cmath>
#include <kiln/error.hpp>
#include <kiln/sizes.hpp>
#include <limits>

#include "measure/binning.hpp"
#include "measure/masked.hpp"
#include "operations.hpp"

namespace kiln::image {
namespace measure {
namespace {

constexpr std::int64_t most_integer_bins = 1 << 27;

// The centre of the last bin of the lower class. Where the best divisions are nearly level, rounding decides
// among them, so this rounds as scikit-image does: weights are floats, and means are `Real`.
template <class Real>
double best_division(const std::vector<std::int64_t>& counts, const std::vector<double>& centres) {
  struct Class {
    float weight = 0;
    Real moment = 0;

    void add(std::int64_t count, double centre) {
      const volatile Real product = static_cast<float>(count) * static_cast<Real>(centre);
      weight += static_cast<float>(count);
      moment += product;
    }
  };
  std::vector<Class> upper(counts.size() + 1);
  for (std::int64_t bin = std::ssize(counts) - 1; bin > 0; --bin)
    (upper[bin] = upper[bin + 1]).add(counts[bin], centres[bin]);
  Class lower;
  Real best = -1;
  double threshold = centres[0];
  for (std::size_t bin = 0; bin + 1 < counts.size(); ++bin) {
    lower.add(counts[bin], centres[bin]);
    const Class& rest = upper[bin + 1];
    const Real gap = lower.moment / lower.weight - rest.moment / rest.weight;
    const Real variance = lower.weight * rest.weight * (gap * gap);
    if (variance > best) {
      best = variance;
      threshold = centres[bin];
    }
  }
  return threshold;
}

// A power of two changes no rounding, but keeps squares from overflowing or vanishing.
template <class Real>
double scaled_division(const std::vector<std::int64_t>& counts, std::vector<double> centres) {
  int exponent = 0;
  std::frexp(std::max(-centres.front(), centres.back()), &exponent);
  for (double& centre : centres) centre = std::ldexp(centre, -exponent);
  return std::ldexp(best_division<Real>(counts, centres), exponent);
}

bool has_bin_for_each_value(DType image) { return !is_floating(image) && image != DType::boolean; }

class OtsuThresholdTask : public CountingTask {
 public:
  OtsuThresholdTask(Context& context, DType image, int bins)
      : CountingTask(context), image_(image), bins_(bins) {}

  void finish(const Slab& whole_ports) override {
    const auto [least, greatest] = extremes(whole_ports);
    const double threshold = least < greatest ? divide(least, greatest) : least;
    context_.upload(whole_ports.output("threshold").data, &threshold, sizeof threshold);
    context_.report("threshold", threshold);
  }

 private:
  static std::pair<double, double> extremes(const Slab& slab) {
    return {*slab.input("min").as<double>(), *slab.input("max").as<double>()};
  }

  Bins make_bins(const Slab& slab) override {
    const auto [least, greatest] = extremes(slab);
    if (!has_bin_for_each_value(image_) || !(least < greatest))
      return bins_with(edges_between_extremes(least, greatest, bins_, image_), image_);
    if (greatest - least >= most_integer_bins) {
      refuse(
          "an integer image has a bin for each value, but {} to {} are more than {}; convert it to float64",
          least, greatest, most_integer_bins);
    }
    return {nullptr, least, 1, 0, static_cast<int>(greatest - least) + 1};
  }

  double divide(double least, double greatest) {
    std::vector<double> centres;
    if (has_bin_for_each_value(image_)) {
      for (int i = 0; i <= greatest - least; ++i) centres.push_back(least + i);
    } else {
      const std::vector<double> edges = edges_between_extremes(least, greatest, bins_, image_);
      for (int i = 0; i < bins_; ++i) centres.push_back(edges[i] / 2 + edges[i + 1] / 2);
    }
    const std::vector<std::int64_t> counts = totals_.read(std::ssize(centres));
    if (!has_narrow_bins(image_)) return scaled_division<double>(counts, std::move(centres));
    for (double& centre : centres) centre = static_cast<float>(centre);
    return scaled_division<float>(counts, std::move(centres));
  }

  DType image_;
  int bins_;
};

class OtsuTask : public Task {
 public:
  OtsuTask(Context& context, bool below) : context_(context), totals_(context), below_(below) {}

  void run(const Slab& slab) override {
    const ArrayView& image = slab.input("image");
    if (image.elements() == 0) return;
    const int axis = context_.split();
    const std::int64_t items = axis < 0 ? 1 : image.shape[axis];
    const std::int64_t item_size = element_count({image.shape.begin() + axis + 1, image.shape.end()});
    const Range owned = owned_items(context_, slab, items);
    context_.launch("divide",
                    {{"image", image.data},
                     {"mask", slab.output("mask").data},
                     {"count", image.elements()},
                     {"threshold", limit_for(image.dtype, *slab.input("threshold").as<double>())},
                     {"below", below_},
                     {"owned", std::array{items * item_size, owned.begin * item_size, owned.end * item_size}},
                     {"totals", totals_.on_device(2)}});
  }

  void finish(const Slab& whole_ports) override {
    const std::vector<std::int64_t> totals = totals_.read(2);
    context_.report("threshold", *whole_ports.input("threshold").as<double>());
    context_.report("marked", totals[0]);
    context_.report("fraction", static_cast<double>(totals[0]) / static_cast<double>(totals[1]));
  }

  State save(const Slab& /*whole_ports*/) override { return totals_.save(); }
  void restore(const State& state, const Slab& /*whole_ports*/) override { totals_.restore(state); }

 private:
  // The kernel compares narrow types as floats, and the float just below a threshold divides them alike.
  static double limit_for(DType image, double threshold) {
    if (!is_held_as_float(image)) return threshold;
    const auto rounded = static_cast<float>(threshold);
    return rounded > threshold ? std::nextafter(rounded, -INFINITY) : rounded;
  }

  Context& context_;
  Totals totals_;
  bool below_;
};

}  // namespace
}  // namespace measure

Plan plan_otsu_threshold(Step& step) {
  step.use("count_bins", measure::masked_request(step));
  const DType image = step.input("image").dtype;
  const int bins = static_cast<int>(step.param("nbins").as_int());
  // Wider integers seldom span more values than those of 16 bits.
  const int planned_bins = measure::has_bin_for_each_value(image) && size_of(image) > 1 ? 65536 : 256;

  Plan plan;
  plan.outputs["threshold"] = ArraySpec::of(DType::float64, {});
  plan.splits = measure::masked_splits(step);
  plan.scratch_bytes = [=](int, std::int64_t) {
    return measure::counting_bytes(std::max(bins, planned_bins));
  };
  plan.start = [=](Context& context) {
    return std::make_unique<measure::OtsuThresholdTask>(context, image, bins);
  };
  plan.sharing = Sharing::parallel;
  return plan;
}

Plan plan_otsu(Step& step) {
  const ArraySpec& image = step.input("image");
  step.use("divide", {.constants = {{"IMAGE_T", kernel_type_of(image.dtype)}},
                      .facts = {{"element_bytes", size_of(image.dtype)}}});
  Plan plan;
  (plan.outputs["mask"] = image).dtype = DType::boolean;
  plan.splits = measure::masked_splits(step);
  plan.scratch_bytes = [](int, std::int64_t) { return buffer_bytes<std::int64_t>(2); };
  plan.start = [below = step.param("keep") == "below"](Context& context) {
    return std::make_unique<measure::OtsuTask>(context, below);
  };
  plan.sharing = Sharing::parallel;
  return plan;
}

}  // namespace kiln::image
