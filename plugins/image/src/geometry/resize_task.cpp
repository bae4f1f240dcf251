#include "geometry/resize_task.hpp"

#include <algorithm>
#include <cstring>
#include <kiln/sizes.hpp>

#include "kernels/geometry/resample_pass.cuh"

namespace kiln::image::geometry {
namespace {

template <class Number>
void append(std::vector<std::byte>& bytes, const std::vector<double>& values) {
  const std::vector<Number> numbers(values.begin(), values.end());
  const auto* first = reinterpret_cast<const std::byte*>(numbers.data());
  bytes.insert(bytes.end(), first, first + numbers.size() * sizeof(Number));
}

// The sizes of the two buffers that passes write in turn, and then of each table.
std::vector<std::size_t> parts_of(const Resizing& resizing, int split, std::int64_t max_items) {
  const int cut = split < 0 ? -1 : resizing.split_axes[split];
  Shape shape = resizing.image_shape;
  if (cut >= 0) shape[cut] = max_items;
  for (const AxisTable& pass : resizing.passes) {
    if (pass.axis == cut) shape[cut] = pass.reach().most(max_items);
  }
  std::vector<std::size_t> parts(2);
  for (std::size_t i = 0; i < resizing.passes.size(); ++i) {
    const AxisTable& pass = resizing.passes[i];
    shape[pass.axis] = pass.axis == cut ? max_items : pass.size;
    const std::size_t bytes = buffer_bytes<std::byte>(element_count(shape) * size_of(resizing.work));
    if (i + 1 < resizing.passes.size() && !resizing.is_tiled) parts[i % 2] = std::max(parts[i % 2], bytes);
    parts.push_back(buffer_bytes(pass.bytes));
  }
  return parts;
}

class ResizeTask : public Task {
 public:
  ResizeTask(Context& context, std::shared_ptr<const Resizing> resizing)
      : context_(context), resizing_(std::move(resizing)) {
    const std::vector<std::size_t> parts = parts_of(*resizing_, context.split(), context.max_items());
    for (std::size_t i = 0; i < between_.size(); ++i) {
      if (parts[i] > 0) between_[i] = context.allocate(parts[i]);
    }
    for (const AxisTable& pass : resizing_->passes) tables_.push_back(context.upload(pass.bytes));
  }

  void run(const Slab& slab) override {
    const ArrayView& result = slab.output("result");
    if (result.elements() == 0) return;
    ArrayView source = slab.input("image");
    const Limits limits =
        resizing_->clips ? Limits{slab.input("min").data, slab.input("max").data} : Limits{};
    if (resizing_->is_tiled) return launch_tiles(source, result, limits);
    for (std::size_t i = 0; i < tables_.size(); ++i) {
      const int axis = resizing_->passes[i].axis;
      const bool is_last = i + 1 == tables_.size();
      ArrayView target = source;
      target.data = is_last ? result.data : between_[i % 2].data();
      target.shape[axis] = result.shape[axis];
      target.offset[axis] = result.offset[axis];
      launch_axis(i, source, target, is_last ? limits : Limits{});
      source = std::move(target);
    }
  }

 private:
  struct Limits {
    const void* low = nullptr;
    const void* high = nullptr;
  };

  // An image may lack the axis, which is then negative.
  [[nodiscard]] ::image::ResamplePass pass_of(int axis, const ArrayView& source,
                                              const ArrayView& target) const {
    const Range made = axis < 0 ? Range{0, 1} : target.range(axis);
    const Range held = axis < 0 ? Range{0, 1} : source.range(axis);
    ::image::ResamplePass pass{};
    pass.size = made.size();
    pass.inner = element_count({target.shape.begin() + (axis + 1), target.shape.end()});
    pass.outer = target.elements() / (pass.size * pass.inner);
    pass.held_first = static_cast<int>(held.begin);
    pass.held_size = static_cast<int>(held.size());
    if (const AxisTable* table = resizing_->pass_along(axis)) {
      const int* firsts = static_cast<const int*>(tables_[table - resizing_->passes.data()].data());
      pass.firsts = firsts + made.begin;
      pass.lengths = pass.firsts + table->size;
      pass.weights = reinterpret_cast<const std::byte*>(firsts + 2 * table->size) +
                     made.begin * size_of(resizing_->real);
      pass.table_size = table->size;
    }
    return pass;
  }

  void launch_axis(std::size_t index, const ArrayView& source, const ArrayView& target, Limits limits) {
    constexpr int lines = ::image::resampled_lines;
    const ::image::ResamplePass pass = pass_of(resizing_->passes[index].axis, source, target);
    const auto is_aligned = [](const ArrayView& view) {
      return reinterpret_cast<std::uintptr_t>(view.data) % 16 == 0;
    };
    using enum ::image::LineLayout;
    const bool is_packed = pass.inner % lines == 0 && is_aligned(source) && is_aligned(target);
    const auto layout = is_packed ? packed : pass.inner >= ::image::least_spread ? spread : stacked;
    const std::int64_t line_groups = layout == stacked ? ceil_div(pass.outer, lines) * pass.inner
                                                       : pass.outer * ceil_div(pass.inner, lines);
    context_.launch("resample", {{"source", source.data},
                                 {"target", target.data},
                                 {"pass", pass},
                                 {"is_first", index == 0},
                                 {"is_last", index + 1 == tables_.size()},
                                 {"layout", layout},
                                 {"takes_runs", pass.inner >= ::image::least_spread},
                                 {"low", limits.low},
                                 {"high", limits.high},
                                 {"line_groups", line_groups},
                                 {"size", pass.size}});
  }

  void launch_tiles(const ArrayView& source, const ArrayView& target, Limits limits) {
    const auto rank = static_cast<int>(source.shape.size());
    const ::image::ResamplePass z = pass_of(rank - 3, source, target);
    const ::image::ResamplePass y = pass_of(rank - 2, source, target);
    const ::image::ResamplePass x = pass_of(rank - 1, source, target);
    context_.launch("resample", {{"source", source.data},
                                 {"target", target.data},
                                 {"z", z},
                                 {"y", y},
                                 {"x", x},
                                 {"low", limits.low},
                                 {"high", limits.high},
                                 {"batch", z.outer},
                                 {"z_size", z.size},
                                 {"y_size", y.size},
                                 {"x_size", x.size}});
  }

  Context& context_;
  std::shared_ptr<const Resizing> resizing_;
  std::array<Buffer, 2> between_;
  std::vector<Buffer> tables_;
};

}  // namespace

AxisTable::AxisTable(int changed_axis, const Resampling& resampling, double cval)
    : axis(changed_axis), size(resampling.size) {
  const std::vector<Band> bands = bands_of(resampling);
  std::vector<double> places(2 * size);
  std::vector<double> weights(size);
  for (std::int64_t i = 0; i < size; ++i) {
    const Band& band = bands[i];
    spans_.push_back({band.first, band.end()});
    places[i] = static_cast<double>(band.first);
    places[size + i] = static_cast<double>(band.weights.size());
    weights[i] = band.outside == 0 ? 0 : band.outside * cval;
    taps = std::max(taps, std::ssize(band.weights));
    weights.resize((taps + 1) * size);
    for (std::size_t tap = 0; tap < band.weights.size(); ++tap)
      weights[(tap + 1) * size + i] = band.weights[tap];
  }
  append<std::int32_t>(bytes, places);
  (resampling.is_double ? append<double> : append<float>)(bytes, weights);
}

Reach AxisTable::reach() const {
  // Widened so that both ends only rise, a slab's first and last spans bound all those between.
  auto spans = std::make_shared<std::vector<Range>>(spans_);
  for (std::int64_t i = 1; i < size; ++i) {
    (*spans)[i].end = std::max((*spans)[i].end, (*spans)[i - 1].end);
    (*spans)[size - 1 - i].begin = std::min((*spans)[size - 1 - i].begin, (*spans)[size - i].begin);
  }
  const auto needs = [spans](Range items) {
    return Range{spans->at(items.begin).begin, spans->at(items.end - 1).end};
  };
  const auto most = [needs, all = size](std::int64_t items) {
    std::int64_t longest = 0;
    for (std::int64_t first = 0; first == 0 || first + items <= all; ++first)
      longest = std::max(longest, needs({first, std::min(first + items, all)}).size());
    return longest;
  };
  return {needs, most};
}

std::int64_t AxisTable::advance(std::int64_t distance) const {
  std::int64_t most = 0;
  for (std::int64_t i = 0; i < size; ++i)
    most = std::max(most, spans_[std::min(i + distance, size - 1)].begin - spans_[i].begin);
  return most;
}

const AxisTable* Resizing::pass_along(int axis) const {
  const auto pass = std::ranges::find(passes, axis, &AxisTable::axis);
  return pass == passes.end() ? nullptr : &*pass;
}

std::size_t Resizing::scratch_bytes(int split, std::int64_t max_items) const {
  std::size_t sum = 0;
  for (const std::size_t part : parts_of(*this, split, max_items)) sum += part;
  return sum;
}

std::unique_ptr<Task> start_resizing(Context& context, std::shared_ptr<const Resizing> resizing) {
  return std::make_unique<ResizeTask>(context, std::move(resizing));
}

}  // namespace kiln::image::geometry
