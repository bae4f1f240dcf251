#include <algorithm>
#include <cmath>
#include <iterator>
#include <kiln/error.hpp>
#include <kiln/params.hpp>
#include <memory>

#include "formats/convert.hpp"
#include "formats/staging.hpp"
#include "grid/frame.hpp"
#include "kiln/parts.hpp"
#include "operations.hpp"
#include "results/contour_map.hpp"
#include "results/survey.hpp"

namespace kiln::eikonal {
namespace {

/// What the picture shows of the input.
struct View {
  std::filesystem::path path;
  ArrayView box;             ///< The slice, without its memory.
  std::array<int, 2> sides;  ///< The grid's axes that run down and across.
  ContourMap::Slice slice;   ///< Without its values.
  int size;
  std::optional<double> interval;
  std::vector<Position> sources;
  Range rays;   ///< The lists of the field shown.
  Frame frame;  ///< Of their points.
  int rank;

  [[nodiscard]] ContourMap::Spot spot(const Position& index) const {
    return {index[sides[0]], index[sides[1]]};
  }
};

using Line = std::array<ContourMap::Spot, 2>;

class PreviewTask : public Task {
 public:
  PreviewTask(Context& context, View view)
      : context_(context), view_(std::move(view)), kept_(view_.box.bytes()) {
    view_.box.data = kept_.data();
  }

  void run(const Slab& slab) override {
    copy_overlap(slab.input("times"), view_.box);
    if (!slab.ragged_inputs.contains("rays")) return;
    const RaggedView& rays = slab.ragged_input("rays");
    for (std::int64_t i = 0; i < rays.lists; ++i, ++seen_rays_) {
      if (seen_rays_ < view_.rays.begin || seen_rays_ >= view_.rays.end) continue;
      for (std::int64_t point = rays.offsets[i] + 1; point < rays.offsets[i + 1]; ++point) {
        const double* to = rays.as<double>() + point * view_.rank;
        lines_.push_back({view_.spot(view_.frame.to_index({to - view_.rank, to})),
                          view_.spot(view_.frame.to_index({to, to + view_.rank}))});
      }
    }
  }

  State save(const Slab& /*whole_ports*/) override {
    State state;
    state.put("slice", kept_);
    state.put("lines", lines_);
    state.put("seen_rays", seen_rays_);
    return state;
  }

  void restore(const State& state, const Slab& /*whole_ports*/) override {
    // What a task has not seen of the slice is zero bits.
    std::ranges::transform(kept_, state.get_vector<std::byte>("slice"), kept_.begin(), std::bit_or());
    std::ranges::copy(state.get_vector<Line>("lines"), std::back_inserter(lines_));
    seen_rays_ += state.get<std::int64_t>("seen_rays");
  }

  void finish(const Slab& /*whole_ports*/) override {
    std::vector<double>& values = view_.slice.values;
    values.resize(view_.box.elements());
    formats::convert(view_.box, whole_view(values.data(), DType::float64, view_.box.shape), "times");
    ContourMap map(view_.slice, view_.size, view_.interval);
    for (const auto& [from, to] : lines_) map.draw_line(from, to);
    for (const Position& source : view_.sources) map.draw_dot(view_.spot(source));
    map.write(formats::stage(context_, view_.path));
    context_.report("interval", map.interval());
  }

 private:
  Context& context_;
  View view_;
  std::vector<std::byte> kept_;
  std::vector<Line> lines_;
  std::int64_t seen_rays_ = 0;
};

int slicing_axis(const Step& step, const Domain& domain) {
  if (step.has_param("axis")) return axis_param(step, "axis", domain.array(DType::float32));
  for (int axis = 0; axis < domain.rank(); ++axis) {
    if (domain.axis(axis).size == 1) return axis;
  }
  return 0;
}

void choose_slice(const Step& step, const Domain& domain, View& view) {
  const int axis = slicing_axis(step, domain);
  const std::int64_t size = domain.axis(axis).size;
  const std::int64_t usual = view.sources.empty() ? size / 2 : std::lround(view.sources[0][axis]);
  const std::int64_t index = step.param("index").value_or(usual);
  if (index >= size) step.refuse_param("index", fmt::format("the slices are numbered 0 to {}", size - 1));
  const std::size_t place = view.box.shape.size() - 3 + axis;
  view.box.offset[place] = index;
  view.box.shape[place] = 1;
  view.sides = {axis == 0 ? 1 : 0, axis == 2 ? 1 : 2};
  std::erase_if(view.sources, [&](const Position& source) { return std::lround(source[axis]) != index; });
}

View choose_view(const Step& step) {
  const ArraySpec& times = step.input("times");
  const Domain domain = Domain::of_fields(times);
  const std::int64_t field = step.param("field").as_int();
  const std::int64_t fields = is_batch(times) ? times.axes[0].size : 1;
  if (field >= fields) step.refuse_param("field", fmt::format("the fields are numbered 0 to {}", fields - 1));
  const std::int64_t rays = step.has_input("rays") ? rays_per_field(step.input("rays")) : 0;
  View view{
      .path = step.path("path"),
      .box = whole_view(nullptr, times.dtype, times.shape()),
      .sides = {0, 1},
      .slice = {},
      .size = step.param("size").as<int>(),
      .interval = step.param("interval").as<std::optional<double>>(),
      .sources = {},
      .rays = {field * rays, (field + 1) * rays},
      .frame = {rays > 0 ? find(step.input("rays").attributes, "coordinates")->as_string() : "index", domain},
      .rank = domain.rank()};
  if (view.interval == 0.0) step.refuse_param("interval", "the interval must be above 0");
  for (const Site& source : attached_sources(times)) view.sources.push_back(source.index);
  if (is_batch(times)) {
    view.box.offset[0] = field;
    view.box.shape[0] = 1;
    if (!view.sources.empty()) view.sources = {view.sources[field]};
  }
  if (domain.rank() == 3) choose_slice(step, domain, view);
  for (std::size_t i = 0; i < 2; ++i) {
    view.slice.shape[i] = domain.axis(view.sides[i]).size;
    view.slice.spacing[i] = domain.spacing(view.sides[i]);
  }
  return view;
}

}  // namespace

Plan plan_preview(Step& step) {
  const View view = choose_view(step);
  const ArraySpec& times = step.input("times");

  Plan plan;
  plan.splits = {{.axes = {{"times", 0}}}};
  if (step.has_input("rays")) {
    if (step.input("rays").axes[2].size != view.rank) refuse("the input 'rays' belongs to another grid");
    plan.splits[0].axes["rays"] = 0;
    if (!is_batch(times)) plan.splits[0].axes.erase("times");
  }
  // Only its place among all rays tells which field a ray belongs to.
  plan.sharing = step.has_input("rays") ? Sharing::resumable : Sharing::parallel;
  plan.start = [view](Context& context) { return std::make_unique<PreviewTask>(context, view); };
  return plan;
}

}  // namespace kiln::eikonal
