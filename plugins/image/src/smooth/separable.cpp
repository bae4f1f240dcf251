#include "smooth/separable.hpp"

#include <algorithm>
#include <cmath>
#include <kiln/sizes.hpp>
#include <memory>
#include <numeric>

#include "smooth/passes.hpp"

namespace kiln::image::smooth {
namespace {

/// All that a step's tasks share.
struct Separable {
  Setting setting;
  std::vector<Formula> parts;  ///< The whole formula, or each of its terms.
  bool combines;               ///< Whether the parts are terms, of which a last launch makes the result.
  Passes passes;
  std::vector<Split> splits;

  /// Of one array of reals for a slab, halos included.
  [[nodiscard]] std::size_t array_bytes(int split, std::int64_t max_items) const {
    Shape shape = setting.image.shape();
    if (split >= 0) {
      std::int64_t& size = shape[splits[split].axes.at("image")];
      size = std::min(size, max_items + 2 * splits[split].halo);
    }
    return buffer_bytes<std::byte>(element_count(shape) * std::int64_t(size_of(setting.real)));
  }
  [[nodiscard]] int arrays_between() const { return std::min(passes.count() - 1, 2); }
  [[nodiscard]] std::size_t terms() const { return combines ? parts.size() : 0; }
};

class SeparableTask : public Task {
 public:
  SeparableTask(Context& context, std::shared_ptr<const Separable> work)
      : context_(context), work_(std::move(work)) {
    const std::size_t bytes = work_->array_bytes(context.split(), context.max_items());
    for (int i = 0; i < work_->arrays_between(); ++i) between_.at(i) = context.allocate(bytes);
    if (work_->combines) terms_ = context.allocate(work_->terms() * bytes);
    for (const Formula& part : work_->parts)
      launchers_.emplace_back(context, work_->setting, work_->passes, part);
  }

  void run(const Slab& slab) override {
    const ArrayView& result = slab.output("result");
    if (result.elements() == 0) return;
    auto* to = work_->combines ? terms_.as<std::byte>() : result.as<std::byte>();
    for (std::size_t term = 0; term < launchers_.size(); ++term) {
      launchers_[term].launch(slab.input("image").data, windows_of(slab), between_,
                              to + term * result.elements() * size_of(work_->setting.real));
    }
    if (work_->combines)
      context_.launch("combine_terms",
                      {{"terms", terms_}, {"results", result.data}, {"count", result.elements()}});
  }

 private:
  Context& context_;
  std::shared_ptr<const Separable> work_;
  std::array<Buffer, 2> between_;
  Buffer terms_;
  std::vector<FilterLauncher> launchers_;
};

// Along an axis of one item, every tap meets that item.
void fold_single_items(const Setting& setting, Filter& filter) {
  for (int axis = 0; axis < std::ssize(filter); ++axis) {
    if (setting.image.axes[axis].size != 1 || setting.border == Border::constant) continue;
    const double sum = std::accumulate(filter[axis].begin(), filter[axis].end(), 0.0);
    filter[axis] = {std::abs(sum - 1) < 1e-12 ? 1 : sum};  // Exactly 1 leaves the axis out.
  }
}

}  // namespace

std::vector<Filter> Formula::terms() const {
  std::vector<Filter> all(std::max<std::size_t>(derived.size(), 1), filter);
  for (std::size_t term = 0; term < derived.size(); ++term)
    all[term][derived[term]] = derivative[derived[term]];
  return all;
}

Plan plan_separable(Step& step, const Setting& setting, Formula formula) {
  fold_single_items(setting, formula.filter);
  fold_single_items(setting, formula.derivative);
  const bool combines = !formula.derived.empty() && !Passes::fuse_terms(setting, formula);
  std::vector<Formula> parts = {formula};
  if (combines) {
    parts.clear();
    for (const Filter& term : formula.terms()) parts.push_back({term});
    JobRequest request = setting.request(setting.real, setting.result);
    request.constants.insert(request.constants.end(),
                             {{"TERMS", parts.size()}, {"MAGNITUDE", formula.total == Total::magnitude}});
    step.use("combine_terms", request);
  }
  Passes passes(step, setting, parts, combines ? setting.real : setting.result);

  Shape radii;
  for (const Taps& taps : formula.filter) radii.push_back(std::ssize(taps) / 2);
  Plan plan = setting.plan(radii);
  const auto work = std::make_shared<const Separable>(
      Separable{setting, std::move(parts), combines, std::move(passes), plan.splits});
  plan.scratch_bytes = [work](int split, std::int64_t max_items) {
    std::size_t bytes = (work->arrays_between() + work->terms()) * work->array_bytes(split, max_items);
    for (const int axis : work->passes.line_axes)
      bytes += work->parts.size() * buffer_bytes(work->parts[0].filter[axis]);
    return bytes;
  };
  plan.start = [work](Context& context) { return std::make_unique<SeparableTask>(context, work); };
  return plan;
}

}  // namespace kiln::image::smooth
