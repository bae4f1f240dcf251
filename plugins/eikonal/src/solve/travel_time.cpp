#include <algorithm>
#include <kiln/sizes.hpp>
#include <memory>

#include "operations.hpp"
#include "solve/solver.hpp"

namespace kiln::eikonal {
namespace {

struct TravelTime {
  SolverPlan solver;
  std::vector<Site> sources;
  bool is_batch;
  bool hold;
  int label;
  Plane plane;

  /// Of one solve, in a slab of so many items.
  [[nodiscard]] std::int64_t fields(int split, std::int64_t items) const {
    return is_batch ? std::min(slab_capacity(split, items, std::ssize(sources)), solver.fields_at_once) : 1;
  }
  [[nodiscard]] std::int64_t points(std::int64_t fields) const {
    return is_batch ? fields : std::ssize(sources);
  }
};

class TravelTimeTask : public Task {
 public:
  TravelTimeTask(Context& context, std::shared_ptr<const TravelTime> work)
      : work_(std::move(work)),
        fields_(work_->fields(context.split(), context.max_items())),
        solver_(context, work_->solver, fields_, work_->points(fields_)) {}

  void run(const Slab& slab) override {
    const SolverPlan& plan = work_->solver;
    const std::span<const Site> sources = work_->sources;
    const ArrayView& times = slab.output("times");
    const Range items = work_->is_batch ? times.range(0) : Range{0, 1};
    for (std::int64_t first = items.begin; first < items.end; first += fields_) {
      Fronts fronts;
      fronts.hold = work_->hold;
      fronts.plane = work_->plane;
      if (sources.empty()) {
        if (plan.seeding == Seeding::image) fronts.image = slab.input("seeds").data;
        fronts.add_field(plan, work_->label);
      } else {
        for (std::int64_t i = first; i < std::min(first + fields_, items.end); ++i)
          fronts.add_field(plan, work_->is_batch ? sources.subspan(i, 1) : sources);
      }
      solver_.solve(slab, fronts,
                    times.as<std::byte>() + (first - items.begin) * (times.bytes() / items.size()));
    }
  }

  State save(const Slab& /*whole_ports*/) override { return solver_.save(); }
  void restore(const State& state, const Slab& /*whole_ports*/) override { solver_.restore(state); }
  void finish(const Slab& /*whole_ports*/) override { solver_.report(); }

 private:
  std::shared_ptr<const TravelTime> work_;
  std::int64_t fields_;
  Solver solver_;
};

Plane read_source_plane(const Step& step, const Domain& domain) {
  const char* name = "source_plane";
  if (step.has_input("seeds"))
    step.refuse_param(name, "sources are either a plane or the image `seeds`, not both");
  for (const char* other : {"source", "source_table", "start", "label"}) {
    if (step.has_param(other))
      step.refuse_param(other, fmt::format("`{}` does not go with `{}`", other, name));
  }
  const Value::List& given = step.param(name).as_list();
  if (given[0].as_int() < 0 || given[0].as_int() >= domain.rank())
    step.refuse_param(
        name, fmt::format("`{}` is [axis, index], with an axis from 0 to {}", name, domain.rank() - 1));
  const auto axis = static_cast<int>(given[0].as_int());
  Plane plane{given[1].as_int(), domain.axis(axis).size};
  if (plane.index < -plane.count || plane.index >= plane.count) {
    step.refuse_param(name, fmt::format("the plane {} is outside the grid: the nodes of axis {} are 0 to {}",
                                        plane.index, axis, plane.count - 1));
  }
  if (plane.index < 0) plane.index += plane.count;
  for (int later = axis + 1; later < domain.rank(); ++later) plane.stride *= domain.axis(later).size;
  return plane;
}

void check_travel_time_options(const Step& step, std::size_t sources) {
  const bool batch = step.param("batch").as_bool();
  const bool factored = step.param("factored").as_bool();
  if (batch && sources == 0)
    step.refuse_param("batch", "a batch has a field for each point, and there are no points");
  if (factored && !batch && sources != 1) {
    step.refuse_param(
        "factored", "the factored form needs one point source in each field; give one, or set `batch: true`");
  }
  if (step.param("overtake").as_bool() && (factored || step.param("order") != 1))
    step.refuse_param("overtake", "only plain first order lets a front overtake a source");
  if (step.has_param("label") && (sources > 0 || step.param("label") == 0))
    step.refuse_param("label", "this picks a value of `seeds` other than 0");
}

}  // namespace

Plan plan_travel_time(Step& step) {
  const Domain domain = Domain::of_input(step, "speed");
  domain.require_same_nodes(step, "seeds");
  const bool has_plane = step.has_param("source_plane");
  const Plane plane = has_plane ? read_source_plane(step, domain) : Plane{};
  std::vector<Site> sources = has_plane ? std::vector<Site>() : read_sources(step, domain);
  const Seeding without_points = has_plane ? Seeding::plane : Seeding::image;
  check_travel_time_options(step, sources.size());
  const bool batch = step.param("batch").as_bool();
  if (batch) require_distinct_names(step, "source", sources);
  const SolverPlan::Request request{
      .real = step.input("speed").dtype,
      .seeding = sources.empty() ? without_points : Seeding::points,
      .image = step.has_input("seeds") ? step.input("seeds").dtype : DType::uint8,
      .factored = step.param("factored").as_bool(),
      .fields = batch ? std::ssize(sources) : 1};

  Plan plan;
  ArraySpec& times = plan.outputs["times"] = domain.array(request.real);
  attach_sources(times, sources);
  const auto work = std::make_shared<const TravelTime>(
      TravelTime{SolverPlan(step, domain, request), std::move(sources), batch,
                 !step.param("overtake").as_bool(), step.param("label").value_or(0), plane});
  if (batch) {
    times.axes.insert(times.axes.begin(), {"source", request.fields});
    plan.splits.push_back({.axes = {{"times", 0}}, .granule = work->solver.fields_at_once});
    plan.sharing = Sharing::parallel;
  }
  plan.scratch_bytes = [work](int split, std::int64_t items) {
    const std::int64_t fields = work->fields(split, items);
    return work->solver.scratch_bytes(fields, work->points(fields));
  };
  plan.start = [work](Context& context) { return std::make_unique<TravelTimeTask>(context, work); };
  return plan;
}

}  // namespace kiln::eikonal
