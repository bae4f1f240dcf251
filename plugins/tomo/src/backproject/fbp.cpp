#include <kiln/sizes.hpp>

#include "backproject/back_projector.hpp"
#include "backproject/backproject.hpp"
#include "filter/row_filter.hpp"

namespace kiln::tomo {
namespace {

struct FbpSetup {
  BackProjector::Setup projector;
  RowFilter::Setup filter;

  [[nodiscard]] std::size_t filtered_bytes(std::int64_t rows) const {
    return buffer_bytes<float>(projector.angles * rows * projector.columns);
  }
};

class FbpTask : public Task {
 public:
  FbpTask(Context& context, const FbpSetup& setup, std::int64_t max_rows)
      : filter_(context, setup.filter, max_rows),
        filtered_(context.allocate(setup.filtered_bytes(max_rows))),
        projector_(context, setup.projector, max_rows) {}

  void run(const Slab& slab) override {
    filter_.apply(slab, filtered_.as<float>(), projector_.peaks());
    projector_.apply(filtered_.as<float>(), slab);
  }

  void finish(const Slab& /*whole_ports*/) override {
    filter_.finish();
    projector_.finish();
  }

  State save(const Slab& /*whole_ports*/) override {
    State state;
    filter_.save(state);
    projector_.save(state);
    return state;
  }

  void restore(const State& state, const Slab& /*whole_ports*/) override {
    filter_.restore(state);
    projector_.restore(state);
  }

 private:
  RowFilter filter_;
  Buffer filtered_;
  BackProjector projector_;
};

}  // namespace

Plan plan_fbp(Step& step) {
  const FbpSetup setup{BackProjector::declare(step), RowFilter::declare(step, step.input("sinogram"))};
  Plan plan = BackProjector::plan(step, setup.projector);
  Calibrator::cut_by_row(step, plan.splits[0]);
  plan.scratch_bytes = [=](int split, std::int64_t max_items) {
    const std::int64_t rows = slab_capacity(split, max_items, setup.projector.rows);
    return RowFilter::scratch_bytes(setup.filter, rows) + setup.filtered_bytes(rows) +
           BackProjector::scratch_bytes(setup.projector, rows);
  };
  plan.start = [=](Context& context) {
    const std::int64_t rows = slab_capacity(context.split(), context.max_items(), setup.projector.rows);
    return std::make_unique<FbpTask>(context, setup, rows);
  };
  return plan;
}

}  // namespace kiln::tomo
