#include "resample.hpp"

#include <algorithm>

namespace kiln::probe {
namespace resampling {

using std::int64_t;
using std::uint32_t;

/// Item i along `axis` is the input's item `start + i * step / repeat`, or zeros if there is none.
struct Mapping {
  int axis;
  int64_t start;
  int64_t step;
  int64_t repeat;
  int64_t extent;

  [[nodiscard]] int64_t source_of(int64_t item) const { return start + item * step / repeat; }
  [[nodiscard]] int64_t held(int64_t item) const { return std::clamp<int64_t>(item, 0, extent); }
};

class Resample : public Task {
 public:
  Resample(Context& context, const Mapping& mapping, bool on_device)
      : context_(context), mapping_(mapping), on_device_(on_device) {}

  void run(const Slab& slab) override {
    const ArrayView& from = slab.input("volume");
    const ArrayView& to = slab.output("result");
    std::vector<uint32_t> given(from.elements());
    std::vector<uint32_t> made(to.elements());
    if (on_device_ && !given.empty()) context_.download(given.data(), from.data, from.bytes());
    if (!on_device_) std::copy_n(from.as<uint32_t>(), given.size(), given.begin());

    const int64_t inner = element_count({to.shape.begin() + mapping_.axis + 1, to.shape.end()});
    const Range has = from.range(mapping_.axis);
    const Range wants = to.range(mapping_.axis);
    for (int64_t i = 0; i < std::ssize(made); ++i) {
      const int64_t item = mapping_.source_of(wants.begin + i / inner % wants.size());
      if (item < 0 || item >= mapping_.extent) continue;
      if (item < has.begin || item >= has.end) fail("the slab lacks the item {}", item);
      made[i] = given[(i / inner / wants.size() * has.size() + item - has.begin) * inner + i % inner];
    }
    if (on_device_) return context_.upload(to.data, made.data(), to.bytes());
    std::ranges::copy(made, to.as<uint32_t>());
  }

 private:
  Context& context_;
  Mapping mapping_;
  bool on_device_;
};

template <bool on_device>
Plan plan(Step& step) {
  const auto number = [&](std::string_view name) { return step.param(name).as_int(); };
  ArraySpec result = step.input("volume");
  const auto axis = static_cast<int>(number("axis"));
  const Mapping mapping{axis, number("start"), number("step"), number("repeat"), result.axes[axis].size};
  result.axes[axis].size = number("size");

  Plan plan{.outputs = {{"result", result}}, .sharing = Sharing::parallel};
  for (const Value& given : step.param("cut").as_list()) {
    const auto cut = static_cast<int>(given.as_int());
    Split& split = plan.splits.emplace_back(Split{.axes = {{"volume", cut}, {"result", cut}}});
    if (cut != axis) continue;
    split.reach.needs = [=](Range items) {
      return Range{mapping.held(mapping.source_of(items.begin)),
                   mapping.held(mapping.source_of(items.end - 1) + 1)};
    };
    split.reach.most = [=, shortfall = number("shortfall")](int64_t items) {
      return mapping.held(ceil_div((items - 1) * mapping.step, mapping.repeat) + 1 - shortfall);
    };
  }
  plan.start = [=](Context& context) { return std::make_unique<Resample>(context, mapping, on_device); };
  return plan;
}

}  // namespace resampling

void add_resampling(Operations& operations) {
  operations["resample"] = resampling::plan<true>;
  operations["host_resample"] = resampling::plan<false>;
}

}  // namespace kiln::probe
