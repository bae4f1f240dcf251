#include <algorithm>
#include <kiln/error.hpp>
#include <utility>

#include "common/streamlines.hpp"
#include "files/tractogram.hpp"
#include "formats/staging.hpp"
#include "streamlines/operations.hpp"

namespace kiln::tract {
namespace {

class WriteTractogramTask : public Task {
 public:
  WriteTractogramTask(Context& context, std::unique_ptr<TractogramWriter> writer)
      : context_(context), writer_(std::move(writer)) {}

  void run(const Slab& slab) override {
    const RaggedView& streamlines = slab.ragged_input("streamlines");
    writer_->append(streamlines);
    streamlines_ += streamlines.lists;
    points_ += streamlines.rows;
  }

  State save(const Slab& /*whole_ports*/) override {
    State state;
    state.put_bytes("file", writer_->save().pack());
    state.put("streamlines", streamlines_);
    state.put("points", points_);
    return state;
  }

  void restore(const State& state, const Slab& /*whole_ports*/) override {
    writer_->restore(State::unpack(state.bytes("file")));
    streamlines_ += state.get<std::int64_t>("streamlines");
    points_ += state.get<std::int64_t>("points");
  }

  void finish(const Slab& /*whole_ports*/) override {
    writer_->close();
    context_.report("streamlines", streamlines_);
    context_.report("points", points_);
    if (streamlines_ == 0) context_.warn("the tractogram has no streamlines");
  }

 private:
  Context& context_;
  std::unique_ptr<TractogramWriter> writer_;
  std::int64_t streamlines_ = 0;
  std::int64_t points_ = 0;
};

std::function<std::unique_ptr<TractogramWriter>(const formats::Destination&)> choose_writer(
    const Step& step) {
  const std::optional<TractogramFormat> format = tractogram_format(step.path("path"));
  if (!format) step.refuse_param("path", "a tractogram needs a name before its ending");
  if (format == TractogramFormat::tck) return create_tck;

  const Grid grid = reference_grid(step.input("streamlines"));
  const bool is_trk = format == TractogramFormat::trk;
  const int longest = is_trk ? INT16_MAX : UINT16_MAX;
  if (std::ranges::max(grid.shape) > longest) {
    step.refuse_param("path",
                      fmt::format("this format's grid has at most {} voxels a side; use .tck", longest));
  }
  return [=](const formats::Destination& to) { return is_trk ? create_trk(to, grid) : create_trx(to, grid); };
}

}  // namespace

Plan plan_write_tractogram(Step& step) {
  require_streamlines(step.input("streamlines"));
  Plan plan;
  plan.splits = {{.axes = {{"streamlines", 0}}}};
  plan.sharing = Sharing::resumable;
  plan.start = [path = step.path("path"), create = choose_writer(step)](Context& context) {
    return std::make_unique<WriteTractogramTask>(context, create(formats::stage(context, path)));
  };
  return plan;
}

}  // namespace kiln::tract
