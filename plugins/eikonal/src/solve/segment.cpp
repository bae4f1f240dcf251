// Each label gets a solve of its own, and each node the label that arrives first. Handing labels from node to
// node in one solve would be cheaper, but bends the borders towards the grid's axes.
#include <algorithm>
#include <cmath>
#include <kiln/error.hpp>
#include <kiln/sizes.hpp>
#include <memory>
#include <set>

#include "formats/convert.hpp"
#include "operations.hpp"
#include "solve/solver.hpp"

namespace kiln::eikonal {
namespace {

struct Segmentation {
  SolverPlan solver;
  std::vector<Site> sources;  ///< Sorted by label.
  /// A source that starts after `stop` holds up the merged front, but not that of another label.
  bool may_block;

  /// Labels that are solved at once: enough nodes to fill a GPU.
  [[nodiscard]] std::int64_t group() const {
    const std::int64_t most = sources.empty() ? 64 : std::min<std::int64_t>(std::ssize(sources), 64);
    return std::clamp<std::int64_t>((1 << 23) / solver.domain.grid().nodes, 1, most);
  }
  [[nodiscard]] std::size_t group_bytes() const { return group() * solver.domain.array(solver.real).bytes(); }
};

class SegmentTask : public Task {
 public:
  SegmentTask(Context& context, std::shared_ptr<const Segmentation> work)
      : context_(context),
        work_(std::move(work)),
        solver_(context, work_->solver, work_->group(), std::ssize(work_->sources)),
        candidates_(context.allocate(work_->group_bytes())) {}

  void run(const Slab& slab) override {
    const std::vector<int> labels = find_labels(slab);
    const double horizon = work_->may_block ? INFINITY : find_horizon(slab);
    for (std::int64_t first = 0; first < std::ssize(labels); first += work_->group()) {
      Fronts fronts = no_fronts(slab);
      for (std::int64_t i = first; i < std::min(first + work_->group(), std::ssize(labels)); ++i) {
        add_field(fronts, labels[i]);
        Field& field = fronts.fields.back();
        field.stop = std::min(field.stop, horizon - field.start);
      }
      solver_.solve(slab, fronts, candidates_.data());
      const Grid& grid = work_->solver.domain.grid();
      context_.launch("nearest", {{"grid", grid},
                                  {"nodes", grid.nodes},
                                  {"fields", solver_.fields()},
                                  {"field_count", static_cast<int>(fronts.fields.size())},
                                  {"is_first", first == 0},
                                  {"candidates", candidates_},
                                  {"times", slab.output("times").data},
                                  {"labels", slab.output("labels").data}});
    }
    context_.report("labels", labels.size());
  }

  void finish(const Slab& /*whole_ports*/) override { solver_.report(); }

 private:
  [[nodiscard]] Fronts no_fronts(const Slab& slab) const {
    Fronts fronts;
    if (work_->sources.empty()) fronts.image = slab.input("seeds").data;
    return fronts;
  }

  /// Label 0 stands for all sources.
  void add_field(Fronts& fronts, int label) const {
    const std::vector<Site>& sources = work_->sources;
    if (sources.empty()) return fronts.add_field(work_->solver, label);
    if (label == 0) return fronts.add_field(work_->solver, sources);
    fronts.add_field(work_->solver, std::span(std::ranges::lower_bound(sources, label, {}, &Site::label),
                                              std::ranges::upper_bound(sources, label, {}, &Site::label)));
  }

  /// A time by which every node has its label, so that each of many labels needs only a narrow band. Fronts
  /// that merge are at most sqrt(3) times as quick as the first of them alone.
  double find_horizon(const Slab& slab) {
    Fronts fronts = no_fronts(slab);
    add_field(fronts, 0);
    solver_.solve(slab, fronts, candidates_.data());
    return fronts.fields[0].start + 2 * solver_.latest();
  }

  [[nodiscard]] std::vector<int> find_labels(const Slab& slab) const {
    std::set<int> labels;
    for (const Site& source : work_->sources) labels.insert(source.label);
    if (work_->sources.empty()) add_labels_of(slab.input("seeds"), labels);
    return {labels.begin(), labels.end()};
  }

  void add_labels_of(const ArrayView& seeds, std::set<int>& labels) const {
    double last = 0;
    const auto add_label = [&](std::int64_t node, double value) {
      if (value == 0 || value == last || std::isnan(value)) return true;
      if (value != std::floor(value) || std::abs(value) >= 0x1p31) {
        refuse("`seeds` holds {} at index {}, but a label is a 32-bit integer", value,
               work_->solver.domain.describe_node(node));
      }
      labels.insert(static_cast<int>(last = value));
      return true;
    };
    formats::visit_values(seeds, add_label, &context_);
  }

  Context& context_;
  std::shared_ptr<const Segmentation> work_;
  Solver solver_;
  Buffer candidates_;
};

}  // namespace

Plan plan_segment(Step& step) {
  const Domain domain = Domain::of_input(step, "speed");
  domain.require_same_nodes(step, "seeds");
  std::vector<Site> sources = read_sources(step, domain);
  const DType real = step.input("speed").dtype;
  const SolverPlan::Request request{.real = real,
                                    .seeding = sources.empty() ? Seeding::image : Seeding::points,
                                    .image = sources.empty() ? step.input("seeds").dtype : DType::uint8};
  step.use("nearest", {.constants = {{"REAL", kernel_type_of(real)}}});

  Plan plan;
  plan.outputs["labels"] = domain.array(DType::int32);
  attach_sources(plan.outputs["times"] = domain.array(real), sources);
  std::ranges::stable_sort(sources, {}, &Site::label);
  const bool may_block = step.has_param("stop") && std::ranges::any_of(sources, [&](const Site& source) {
                           return source.start != sources[0].start;
                         });
  const auto work = std::make_shared<const Segmentation>(
      Segmentation{SolverPlan(step, domain, request), std::move(sources), may_block});
  plan.scratch_bytes = [work](int, std::int64_t) {
    return work->solver.scratch_bytes(work->group(), std::ssize(work->sources)) +
           buffer_bytes<std::byte>(work->group_bytes());
  };
  plan.start = [work](Context& context) { return std::make_unique<SegmentTask>(context, work); };
  return plan;
}

}  // namespace kiln::eikonal
