// image.label_parts: labels slab after slab, and notes which labels prove to be of one component.
#include <algorithm>
#include <kiln/device_state.hpp>
#include <kiln/error.hpp>
#include <kiln/sizes.hpp>
#include <numeric>
#include <optional>

#include "label/chunk_labeller.hpp"
#include "operations.hpp"

namespace kiln::image {
namespace label {
namespace {

/// Union-find over the labels, in which the lowest stands for a component.
class MergedParts {
 public:
  void add(Merge merge) {
    const int one = root(merge.label);
    const int other = root(merge.into);
    if (one == other) return;
    const auto [lower, higher] = std::minmax(one, other);
    while (std::ssize(parents_) <= higher) parents_.push_back(static_cast<int>(parents_.size()));
    parents_[higher] = lower;
    merges_.push_back({higher, lower});
  }

  /// Those that joined two components.
  [[nodiscard]] const std::vector<Merge>& merges() const { return merges_; }

  /// Every merged label and its root, in rising order.
  void list_in(Merge* table) {
    for (int label = 0; label < std::ssize(parents_); ++label) {
      if (parents_[label] != label) *table++ = {label, root(label)};
    }
  }

 private:
  int root(int label) {
    while (label < std::ssize(parents_) && parents_[label] != label)
      label = parents_[label] = parents_[parents_[label]];
    return label;
  }

  std::vector<int> parents_;
  std::vector<Merge> merges_;
};

class PartsTask : public Task {
 public:
  PartsTask(Context& context, const LabelSetup& setup, std::int64_t most_merges)
      : context_(context),
        setup_(setup),
        most_merges_(most_merges),
        chunk_planes_(setup.chunk_planes(slab_capacity(context.split(), context.max_items(), setup.planes))),
        labeller_(context, setup, chunk_planes_),
        last_plane_(context.allocate(setup.plane_size() * sizeof(std::int32_t))) {}

  void run(const Slab& slab) override {
    if (slab.items != slab.owned)
      refuse("its parts cannot feed a step that needs neighbours; use image.label");
    const ArrayView& image = slab.input("image");
    const ArrayView& parts = slab.output("parts");
    if (parts.elements() == 0) return;
    const Range planes = parts.range(0);
    const std::int64_t size = setup_.plane_size();
    const std::int32_t* known = planes.begin > 0 ? last_plane_.as<std::int32_t>() : nullptr;
    for (std::int64_t first = planes.begin; first < planes.end; first += chunk_planes_) {
      const std::int64_t count = std::min(chunk_planes_, planes.end - first);
      std::int32_t* labels = parts.as<std::int32_t>() + (first - planes.begin) * size;
      const std::byte* elements =
          image.as<std::byte>() + (first - image.offset[0]) * size * size_of(image.dtype);
      take(labeller_.label(elements, count, known, used_, labels));
      known = labels + (count - 1) * size;
    }
    if (planes.end < setup_.planes) context_.copy(last_plane_.data(), known, last_plane_.bytes());
  }

  void finish(const Slab& whole_ports) override {
    const auto merges = static_cast<int>(merged_.merges().size());
    auto* table = whole_ports.output("merges").as<Merge>();
    table[0] = {static_cast<int>(used_), merges};
    merged_.list_in(table + 1);
  }

  State save(const Slab& /*whole_ports*/) override {
    State state;
    save_memory(context_, state, "last_plane", last_plane_.data(), last_plane_.bytes());
    state.put("used", used_);
    state.put("merges", merged_.merges());
    return state;
  }

  void restore(const State& state, const Slab& /*whole_ports*/) override {
    restore_memory(context_, state, "last_plane", last_plane_.data(), last_plane_.bytes());
    take({state.get<std::int64_t>("used"), state.get_vector<Merge>("merges")});
  }

 private:
  void take(const ChunkLabeller::Found& found) {
    used_ += found.new_labels;
    if (used_ > INT32_MAX) refuse("the image has more components than int32 labels can number");
    for (const Merge& merge : found.merges) merged_.add(merge);
    if (std::ssize(merged_.merges()) > most_merges_) {
      refuse(
          "more than {} parts proved to be connected in a later slab; raise 'max_merges', or allow more "
          "memory",
          most_merges_);
    }
  }

  Context& context_;
  LabelSetup setup_;
  std::int64_t most_merges_;
  std::int64_t chunk_planes_;
  ChunkLabeller labeller_;
  Buffer last_plane_;
  std::int64_t used_ = 0;
  MergedParts merged_;
};

}  // namespace
}  // namespace label

Plan plan_label_parts(Step& step) {
  const label::LabelSetup setup = label::LabelSetup::of(step);
  const ArraySpec& image = step.input("image");
  const Value& given = step.param("max_merges");
  const std::int64_t usual_merges = std::min<std::int64_t>((1 << 20) + image.elements() / 32, 1 << 26);
  const std::int64_t most_merges =
      std::min(given.is_null() ? usual_merges : given.as_int(), image.elements());

  Plan plan;
  (plan.outputs["parts"] = image).dtype = DType::int32;
  plan.outputs["merges"] = ArraySpec::of(DType::int32, {1 + most_merges, 2});
  plan.splits = {{.axes = {{"image", 0}, {"parts", 0}}, .halo = 1}};
  plan.scratch_bytes = [=](int split, std::int64_t max_items) {
    const std::int64_t planes = setup.chunk_planes(slab_capacity(split, max_items, setup.planes));
    return label::ChunkLabeller::scratch_bytes(setup, planes) +
           buffer_bytes<std::int32_t>(setup.plane_size());
  };
  plan.start = [=](Context& context) {
    return std::make_unique<label::PartsTask>(context, setup, most_merges);
  };
  plan.sharing = Sharing::resumable;
  return plan;
}

}  // namespace kiln::image
