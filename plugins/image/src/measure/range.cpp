// image.range: the extremes, the mean and the spread of the finite elements.
#include <algorithm>
#include <array>
#include <cmath>
#include <kiln/sizes.hpp>

#include "measure/masked.hpp"
#include "measure/statistics.hpp"
#include "operations.hpp"

namespace kiln::image {
namespace measure {
namespace {

using SurveyPart = Survey<long long>;

// The host merges a part for each block, so there are no more than keep a large GPU busy.
std::int64_t survey_blocks(std::int64_t elements) {
  return std::max(std::min<std::int64_t>(ceil_div(elements, 16384), 528), ceil_div(elements, most_terms / 2));
}

class RangeTask : public Task {
 public:
  explicit RangeTask(Context& context) : context_(context) {}

  void run(const Slab& slab) override {
    const std::int64_t count = slab.input("image").elements();
    if (count == 0) return;
    std::vector<SurveyPart> parts(survey_blocks(count));
    const std::size_t bytes = parts.size() * sizeof(SurveyPart);
    if (parts_.bytes() < bytes) parts_ = context_.allocate(bytes);
    context_.launch("survey", {{"image", element_of(slab, "image")},
                               {"mask", element_of(slab, "mask")},
                               {"count", count},
                               {"parts", parts_},
                               {"blocks", std::ssize(parts)},
                               {"part_bytes", sizeof(SurveyPart)}});
    context_.download(parts.data(), parts_.data(), bytes);
    for (const SurveyPart& part : parts) total_.merge(part);
  }

  void finish(const Slab& whole_ports) override {
    const bool is_blank = total_.finite == 0;
    if (is_blank) context_.warn("the image has no finite element to measure");
    // Adding zero takes the sign from a zero, since that depends on which was met first.
    const double least = is_blank ? NAN : total_.least + 0.0;
    const double greatest = is_blank ? NAN : total_.greatest + 0.0;
    context_.upload(whole_ports.output("min").data, &least, sizeof least);
    context_.upload(whole_ports.output("max").data, &greatest, sizeof greatest);
    const Statistics statistics = statistics_of(total_.moments, total_.finite);
    context_.report("min", least);
    context_.report("max", greatest);
    context_.report("mean", statistics.mean);
    context_.report("std", least == greatest ? 0.0 : statistics.deviation);
    context_.report("finite", total_.finite);
    context_.report("non_finite", total_.non_finite);
  }

  State save(const Slab& /*whole_ports*/) override {
    State state;
    state.put("sum", total_.moments.sum);
    state.put("squares", total_.moments.squares);
    state.put("level", total_.moments.level);
    state.put("min", total_.least);
    state.put("max", total_.greatest);
    state.put("finite", total_.finite);
    state.put("non_finite", total_.non_finite);
    return state;
  }

  void restore(const State& state, const Slab& /*whole_ports*/) override {
    Survey<WideDigit> saved{.moments = {.level = state.get<int>("level")},
                            .least = state.get<double>("min"),
                            .greatest = state.get<double>("max"),
                            .finite = state.get<long long>("finite"),
                            .non_finite = state.get<long long>("non_finite")};
    std::ranges::copy(state.get<std::array<WideDigit, sum_digits>>("sum"), saved.moments.sum);
    std::ranges::copy(state.get<std::array<WideDigit, square_digits>>("squares"), saved.moments.squares);
    total_.merge(saved);
  }

 private:
  Context& context_;
  Buffer parts_;
  Survey<WideDigit> total_;
};

}  // namespace
}  // namespace measure

Plan plan_range(Step& step) {
  step.use("survey", measure::masked_request(step));
  const ArraySpec& image = step.input("image");
  Plan plan;
  plan.outputs["min"] = plan.outputs["max"] = ArraySpec::of(DType::float64, {});
  plan.splits = measure::masked_splits(step);
  plan.scratch_bytes = [shape = image.shape(), all = image.elements()](int split, std::int64_t max_items) {
    const std::int64_t elements = split < 0 || all == 0 ? all : all / shape[split] * max_items;
    return buffer_bytes<measure::SurveyPart>(measure::survey_blocks(elements));
  };
  plan.start = [](Context& context) { return std::make_unique<measure::RangeTask>(context); };
  plan.sharing = Sharing::parallel;
  return plan;
}

}  // namespace kiln::image
