#include <algorithm>
#include <cmath>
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

std::unique_ptr<TractogramReader> open_tractogram(const std::filesystem::path& path,
                                                  const std::optional<Grid>& reference) {
  const std::optional<TractogramFormat> format = tractogram_format(path);
  if (format == TractogramFormat::trx || std::filesystem::is_directory(path)) return open_trx(path);
  if (!format) refuse("cannot read {}: a tractogram's name ends in .trk, .tck or .trx", path.string());
  return format == TractogramFormat::trk ? open_trk(path, reference) : open_tck(path);
}

class LoadTractogramTask : public Task {
 public:
  LoadTractogramTask(Context& context, std::unique_ptr<TractogramReader> reader, std::string name)
      : context_(context), reader_(std::move(reader)), header_(reader_->header()), name_(std::move(name)) {
    coordinates_.reserve(3 * context.max_items() * planned_points_per_item);
  }

  /// Yields the streamlines that start in the slab's stretch.
  void run(const Slab& slab) override {
    const std::int64_t wanted = slab.items.end * loaded_points_per_item - points_;
    forget_streamlines();
    while (offsets_.back() < wanted && read_next()) {
    }
    const RaggedView out = context_.ragged_output("streamlines", std::ssize(offsets_) - 1, offsets_.back());
    std::ranges::copy(offsets_, out.offsets);
    std::ranges::copy(coordinates_, out.as<float>());
    points_ += out.rows;
  }

  State save(const Slab& /*whole_ports*/) override {
    State state;
    state.put("seen", seen_);
    return state;
  }

  /// Reads up to there again, since a compressed file, or one with a checksum, has no other way in.
  void restore(const State& state, const Slab& /*whole_ports*/) override {
    for (const auto seen = state.get<std::int64_t>("seen"); seen_ < seen; points_ += offsets_.back()) {
      context_.check_cancelled();
      forget_streamlines();
      if (!read_next()) refuse("{} has changed since the run that is resumed", name_);
    }
  }

  void finish(const Slab& /*whole_ports*/) override {
    context_.report("streamlines", seen_ - empty_);
    context_.report("points", points_);
    if (empty_ > 0)
      context_.warn(fmt::format("{}: streamlines without points were dropped: {}", name_, empty_));
  }

 private:
  void forget_streamlines() {
    coordinates_.clear();
    offsets_.assign(1, 0);
  }

  bool read_next() {
    if (!reader_->read_next(coordinates_)) {
      if (seen_ == header_.streamlines.value_or(seen_)) return false;
      refuse("{} is truncated or damaged: it holds {} streamlines, but its header says {}", name_, seen_,
             header_.streamlines.value_or(0));
    }
    ++seen_;
    int flaws = 0;
    for (std::size_t i = 3 * offsets_.back(); i < coordinates_.size(); ++i)
      flaws |= !std::isfinite(coordinates_[i]);
    if (flaws != 0) refuse("{}: streamline {} has a coordinate that is not finite", name_, seen_);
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
  TractogramHeader header_;
  std::string name_;
  std::vector<float> coordinates_;
  std::vector<std::int64_t> offsets_;
  std::int64_t seen_ = 0;
  std::int64_t empty_ = 0;
  std::int64_t points_ = 0;
};

}  // namespace

Plan plan_load(Step& step) {
  const std::filesystem::path path = step.path("path");
  std::optional<Grid> reference;
  if (step.has_input("reference")) reference = grid_of(step.input("reference"), "the reference");
  const TractogramHeader header = open_tractogram(path, reference)->header();
  if (header.has_extra_data) {
    step.warn(fmt::format("{} also holds values or groups; only its points are read", path.string()));
  }

  Plan plan;
  plan.outputs["streamlines"] =
      streamlines_spec(header.grid ? header.grid : reference, loaded_items(header), planned_points_per_item);
  plan.splits = {{.axes = {{"streamlines", 0}}}};
  plan.sharing = Sharing::resumable;
  plan.start = [=](Context& context) {
    return std::make_unique<LoadTractogramTask>(context, open_tractogram(path, reference), path.string());
  };
  return plan;
}

}  // namespace kiln::tract
