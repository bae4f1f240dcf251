#include "read/frames.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <utility>

#include "common/axes.hpp"
#include "common/region.hpp"
#include "kiln/error.hpp"

namespace kiln::tomo {
namespace {

using formats::ArrayReader;
using formats::StreamAxis;

Shape with_axis(Shape shape, int axis) {
  shape.insert(shape.begin() + axis, 1);
  return shape;
}

class AddedAxis : public ArrayReader {
 public:
  AddedAxis(Frames image, int axis)
      : ArrayReader(image->name(), ArraySpec::of(image->spec().dtype, with_axis(image->spec().shape(), axis)),
                    with_axis(image->block(), axis)),
        image_(std::move(image)),
        axis_(axis) {}

 private:
  void read_piece(const ArrayView& piece) const override {
    ArrayView part = piece;
    part.shape.erase(part.shape.begin() + axis_);
    part.offset.erase(part.offset.begin() + axis_);
    image_->read(part);
  }

  Frames image_;
  int axis_;
};

class Selection : public ArrayReader {
 public:
  Selection(Frames stack, Indices frames, Region region)
      : ArrayReader(stack->name(),
                    ArraySpec::of(stack->spec().dtype,
                                  {std::ssize(frames), region.rows.size(), region.columns.size()}),
                    stack->block()),
        stack_(std::move(stack)),
        frames_(std::move(frames)),
        region_(region) {}

  [[nodiscard]] std::vector<StreamAxis> stream_axes() const override {
    std::vector<StreamAxis> axes = stack_->stream_axes();
    // A single row is one slab, however the file is laid out.
    if (region_.rows.size() == 1) axes.insert(axes.begin(), {row_axis, 1});
    return axes;
  }

 private:
  void read_piece(const ArrayView& piece) const override {
    ArrayView run = piece;
    run.offset[row_axis] += region_.rows.begin;
    run.offset[column_axis] += region_.columns.begin;
    const Range wanted = piece.range(frame_axis);
    for (std::int64_t first = wanted.begin, end = first; first < wanted.end; first = end) {
      while (end < wanted.end && frames_[end] - frames_[first] == end - first) ++end;
      run.offset[frame_axis] = frames_[first];
      run.shape[frame_axis] = end - first;
      stack_->read(run);
      run.data = run.as<std::byte>() + run.bytes();
    }
  }

  Frames stack_;
  Indices frames_;
  Region region_;
};

class ConstantFrame : public ArrayReader {
 public:
  ConstantFrame(std::uint8_t value, std::int64_t rows, std::int64_t columns)
      : ArrayReader("a constant frame", ArraySpec::of(DType::uint8, {1, rows, columns})), value_(value) {}

 private:
  void read_piece(const ArrayView& piece) const override { std::memset(piece.data, value_, piece.bytes()); }

  std::uint8_t value_;
};

/// The same memory, without the axis that groups of rows add.
ArrayView without_groups(const ArrayView& view) {
  if (view.shape.size() == 3) return view;
  const std::int64_t group = view.shape[2];
  return {view.data,
          view.dtype,
          {view.shape[0], view.shape[1] * group, view.shape[3]},
          {view.offset[0], view.offset[1] * group, 0}};
}

class FramesTask : public Task {
 public:
  FramesTask(std::vector<FramePort> streamed, std::vector<FramePort> whole)
      : streamed_(std::move(streamed)), whole_(std::move(whole)) {}

  void run(const Slab& slab) override {
    fill(slab, std::exchange(whole_, {}));
    fill(slab, streamed_);
  }
  /// A task may have had no slab.
  void finish(const Slab& whole_ports) override { fill(whole_ports, whole_); }

 private:
  static void fill(const Slab& slab, const std::vector<FramePort>& ports) {
    for (const FramePort& port : ports) {
      if (slab.outputs.contains(port.name)) port.frames->read(without_groups(slab.output(port.name)));
    }
  }

  std::vector<FramePort> streamed_;
  std::vector<FramePort> whole_;  ///< Those still to be read.
};

std::optional<Split> split_by_rows(const std::vector<FramePort>& ports) {
  Split split;
  for (const FramePort& port : ports) {
    const std::optional<std::int64_t> granule = port.frames->granule(row_axis);
    if (!granule) return std::nullopt;
    split.axes[port.name] = row_axis;
    const std::int64_t group = port.spec.rank() == 4 ? port.spec.axes[2].size : 1;
    split.granule = std::max(split.granule, *granule / std::gcd(*granule, group));
  }
  return split;
}

}  // namespace

void check_frames(const ArrayReader& array, int lowest_rank, const std::string& expected) {
  const ArraySpec& spec = array.spec();
  if (spec.rank() < lowest_rank || spec.rank() > 3 || spec.elements() == 0 || is_complex(spec.dtype)) {
    refuse("{} should hold real numbers as {}, but holds {}", array.name(), expected, spec.to_string());
  }
}

void name_files(Step& step, const ArrayReader& array) {
  for (const auto& path : array.files()) step.also_reads(path);
}

Frames as_stack(Frames array, int axis) {
  if (array->spec().rank() == 3) return array;
  return std::make_shared<AddedAxis>(std::move(array), axis);
}

Region region_from_params(const Step& step, const ArrayReader& stack) {
  return {range_from_param(step, "rows", stack.spec().axes[row_axis].size, stack.name()),
          range_from_param(step, "columns", stack.spec().axes[column_axis].size, stack.name())};
}

Indices all_frames(std::int64_t count) {
  Indices frames(count);
  std::iota(frames.begin(), frames.end(), 0);
  return frames;
}

Frames select_frames(Frames stack, Indices frames, Region region) {
  return std::make_shared<Selection>(std::move(stack), std::move(frames), region);
}

Frames constant_frame(std::uint8_t value, std::int64_t rows, std::int64_t columns) {
  return std::make_shared<ConstantFrame>(value, rows, columns);
}

Plan plan_frames(std::vector<FramePort> ports, Value::Map values) {
  Plan plan;
  plan.sharing = Sharing::parallel;
  for (const FramePort& port : ports) plan.outputs[port.name] = port.spec;
  if (const auto split = split_by_rows(ports)) plan.splits.push_back(*split);
  if (const auto granule = ports[0].frames->granule(frame_axis); granule || plan.splits.empty()) {
    Split split{.axes = {{ports[0].name, frame_axis}}, .granule = granule.value_or(1)};
    for (std::size_t i = 1; i < ports.size(); ++i) split.early_outputs.insert(ports[i].name);
    plan.splits.push_back(std::move(split));
  }
  plan.start = [ports = std::move(ports), values = std::move(values),
                splits = plan.splits](Context& context) {
    for (const auto& [name, value] : values) context.report(name, value);
    std::vector<FramePort> streamed;
    std::vector<FramePort> whole;
    for (const FramePort& port : ports) {
      const bool is_whole = context.split() >= 0 && !splits[context.split()].axes.contains(port.name);
      (is_whole ? whole : streamed).push_back(port);
    }
    return std::make_unique<FramesTask>(std::move(streamed), std::move(whole));
  };
  return plan;
}

}  // namespace kiln::tomo
