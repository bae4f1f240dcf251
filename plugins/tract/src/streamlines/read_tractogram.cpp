#include <algorithm>
#include <kiln/error.hpp>
#include <utility>

#include "common/streamlines.hpp"
#include "files/tractogram.hpp"
#include "streamlines/operations.hpp"

namespace kiln::tract {
namespace {

/// An item is a stretch of the file, so that a slab's size does not depend on how long its streamlines are.
constexpr std::int64_t loaded_points_per_item = most_streamlines_per_item;
/// With room for the offsets, and for the part of a slab's last streamline that lies beyond its stretch.
constexpr std::int64_t planned_points_per_item = 2 * loaded_points_per_item;

std::int64_t loaded_items(const TractogramHeader& header) {
  return header.most_points / loaded_points_per_item + 1;
}

/// nibabel and trx-python write a grid of one voxel when they are given none.
std::optional<Grid> grid_of_file(const TractogramHeader& header, const std::optional<Grid>& reference) {
  return header.grid && header.grid->voxels() > 1 ? header.grid : reference;
}

class ReadTractogramTask : public Task {
 public:
  ReadTractogramTask(Context& context, std::unique_ptr<TractogramReader> reader)
      : context_(context), reader_(std::move(reader)) {}

  /// Yields the streamlines that start in the slab's stretch.
  void run(const Slab& slab) override {
    const std::int64_t wanted = slab.items.end * loaded_points_per_item - points_;
    forget_streamlines();
    while (offsets_.back() < wanted && read_next()) context_.check_cancelled();
    const RaggedView out = context_.ragged_output("streamlines", std::ssize(offsets_) - 1, offsets_.back());
    std::ranges::copy(offsets_, out.offsets);
    std::ranges::copy(coordinates_, out.as<float>());
    points_ += out.rows;
  }

  State save(const Slab& /*whole_ports*/) override {
    State state;
    state.put("streamlines_read", reader_->streamlines_read());
    return state;
  }

  /// Reads up to there again, since a compressed file, or one with a checksum, has no other way in.
  void restore(const State& state, const Slab& /*whole_ports*/) override {
    const auto read_before = state.get<std::int64_t>("streamlines_read");
    for (; reader_->streamlines_read() < read_before; points_ += offsets_.back()) {
      context_.check_cancelled();
      forget_streamlines();
      if (!read_next()) refuse("{} has changed since the run that is resumed", reader_->name());
    }
  }

  void finish(const Slab& /*whole_ports*/) override {
    context_.report("streamlines", reader_->streamlines_read() - empty_);
    context_.report("points", points_);
    if (empty_ > 0)
      context_.warn(fmt::format("{}: streamlines without points were dropped: {}", reader_->name(), empty_));
  }

 private:
  void forget_streamlines() {
    coordinates_.clear();
    offsets_.assign(1, 0);
  }

  bool read_next() {
    if (!reader_->read_next(coordinates_)) return false;
    const std::int64_t end = std::ssize(coordinates_) / 3;
    if (end == offsets_.back()) {
      ++empty_;
    } else {
      offsets_.push_back(end);
    }
    return true;
  }

  Context& context_;
  std::unique_ptr<TractogramReader> reader_;
  std::vector<float> coordinates_;
  std::vector<std::int64_t> offsets_;
  std::int64_t empty_ = 0;
  std::int64_t points_ = 0;
};

}  // namespace

Plan plan_read_tractogram(Step& step) {
  const std::filesystem::path path = step.path("path");
  std::optional<Grid> reference;
  if (step.has_input("reference")) reference = grid_of(step.input("reference"), "the reference");
  const TractogramHeader header = open_tractogram(path, reference)->header();
  if (header.has_extra_data) {
    step.warn(fmt::format("{} also holds values or groups; only its points are read", path.string()));
  }

  Plan plan;
  plan.outputs["streamlines"] =
      streamlines_spec(grid_of_file(header, reference), loaded_items(header), planned_points_per_item);
  plan.splits = {{.axes = {{"streamlines", 0}}}};
  plan.sharing = Sharing::resumable;
  plan.start = [=](Context& context) {
    return std::make_unique<ReadTractogramTask>(context, open_tractogram(path, reference));
  };
  return plan;
}

}  // namespace kiln::tract
