// The median and the morphological operations: stages of one rank filter, and at times a difference.
#include <algorithm>
#include <cmath>
#include <kiln/error.hpp>
#include <kiln/sizes.hpp>
#include <limits>
#include <memory>

#include "common/params.hpp"
#include "operations.hpp"
#include "rank/filter.hpp"

namespace kiln::image {
namespace ranks {
namespace {

/// Bounds the table of runs, and the time that one output takes.
constexpr std::int64_t max_ranked_points = 1 << 22;

enum class Move { erode, dilate };
enum class Difference { none, image_less_result, result_less_image, result_less_erosion };

struct Recipe {
  FilterPlan filter = {};
  std::vector<Stage> stages = {};
  Difference difference = Difference::none;
  std::vector<Stage> erosion = {};  ///< For the difference that needs one.
};

class RankTask : public Task {
 public:
  RankTask(Context& context, std::shared_ptr<const Recipe> recipe, const Sizes& results)
      : context_(context), recipe_(std::move(recipe)), filter_(context, recipe_->filter, results) {
    if (!recipe_->erosion.empty())
      eroded_ = context.allocate(product(results) * recipe_->filter.sample_bytes);
  }

  void run(const Slab& slab) override {
    const Block image = Block::of(slab.input("image"));
    const Block result = Block::of(slab.output("result"));
    filter_.apply(recipe_->stages, image, result);
    if (recipe_->difference == Difference::none) return;
    if (recipe_->erosion.empty()) return subtract(result, image);
    const Block eroded{eroded_.data(), result.begin, result.count};
    filter_.apply(recipe_->erosion, image, eroded);
    subtract(result, eroded);
  }

 private:
  /// `other` may hold more along one axis.
  void subtract(const Block& result, const Block& other) {
    std::int64_t length = 1, pitch = 1, skipped = 0;
    for (int axis = last_axis; axis >= 0 && length == pitch; --axis) {
      skipped = (result.begin[axis] - other.begin[axis]) * pitch;
      length *= result.count[axis];
      pitch *= other.count[axis];
    }
    context_.launch("rank_difference",
                    {{"results", result.data},
                     {"others", static_cast<char*>(other.data) + skipped * recipe_->filter.sample_bytes},
                     {"length", length},
                     {"pitch", pitch},
                     {"is_from_other", recipe_->difference == Difference::image_less_result},
                     {"row_count", product(result.count) / length}});
  }

  Context& context_;
  std::shared_ptr<const Recipe> recipe_;
  Filter filter_;
  Buffer eroded_;
};

const ArraySpec& image_of(const Step& step) {
  const ArraySpec& image = step.input("image");
  if (image.elements() == 0) refuse("the image is empty: {}", image.to_string());
  return image;
}

/// As SciPy casts it, but kernels hold it within an integer type's range.
double sample_of(double cval, DType dtype) {
  if (dtype == DType::boolean) return cval == 0 ? 0 : 1;
  return is_floating(dtype) ? cval : std::trunc(cval);
}

Stage stage_of(const Step& step, Move move) {
  const DType dtype = step.input("image").dtype;
  const bool dilates = move == Move::dilate;
  Stage stage{{sample_of(step.param("cval").as_number(), dtype), Border::constant, dilates}, dilates};
  const Value& mode = step.param("mode");
  if (mode.is_null()) {
    if (dtype != DType::boolean) stage.rule.border = Border::reflect;
  } else if (mode == Value("ignore")) {
    using Limits = std::numeric_limits<double>;
    const double last = is_floating(dtype) ? Limits::quiet_NaN() : Limits::infinity();
    stage.rule.cval = dilates ? -Limits::infinity() : last;
  } else {
    stage.rule.border = border_of(step);
  }
  return stage;
}

std::vector<Stage> stages_of(const Step& step, std::initializer_list<Move> moves) {
  std::vector<Stage> stages;
  for (const Move move : moves)
    stages.insert(stages.end(), step.param("iterations").as_int(), stage_of(step, move));
  return stages;
}

Plan plan_recipe(Step& step, const Footprint& footprint, int rank, Recipe given) {
  const ArraySpec& image = step.input("image");
  given.filter = {sizes_of(image.shape()), size_of(image.dtype), footprint.window,
                  plan_passes(step, footprint, rank), std::ssize(given.stages)};
  const auto recipe = std::make_shared<const Recipe>(std::move(given));
  const int first_axis = axis_count - image.rank();
  Shape reaches;
  for (int axis = first_axis; axis < axis_count; ++axis) reaches.push_back(recipe->filter.reach(axis));

  Plan plan;
  plan.outputs["result"] = image;
  plan.splits = halo_splits({"image", "result"}, reaches, recipe->stages[0].rule.border);
  const auto results = [recipe, first_axis, splits = plan.splits](int split, std::int64_t max_items) {
    Sizes sizes = recipe->filter.shape;
    if (split >= 0) sizes[first_axis + splits[split].axes.at("result")] = max_items;
    return sizes;
  };
  plan.scratch_bytes = [recipe, results](int split, std::int64_t max_items) {
    const Sizes sizes = results(split, max_items);
    const std::int64_t eroded = recipe->erosion.empty() ? 0 : product(sizes) * recipe->filter.sample_bytes;
    return recipe->filter.scratch_bytes(sizes) + buffer_bytes<char>(eroded);
  };
  plan.start = [recipe, results](Context& context) {
    return std::make_unique<RankTask>(context, recipe, results(context.split(), context.max_items()));
  };
  plan.sharing = Sharing::parallel;
  return plan;
}

Plan plan_morphology(Step& step, std::initializer_list<Move> moves) {
  const ArraySpec& image = image_of(step);
  Recipe recipe{.stages = stages_of(step, moves)};
  if (const Value& value = step.param("border_value"); !value.is_null()) {
    if (!step.param("mode").is_null() || step.param("cval").as_number() != 0) {
      step.refuse_param("border_value",
                        "'border_value' stands for 'mode: constant' and 'cval'; give one or the other");
    }
    const double cval = value.is_bool() ? static_cast<double>(value.as_bool()) : value.as_number();
    for (Stage& stage : recipe.stages)
      stage.rule = {sample_of(cval, image.dtype), Border::constant, stage.rule.descending};
  }
  return plan_recipe(step, footprint_of(step, image.rank(), Outline::cross), 0, std::move(recipe));
}

Plan plan_difference(Step& step, std::initializer_list<Move> moves, Difference difference) {
  const ArraySpec& image = image_of(step);
  const bool is_integer = !is_floating(image.dtype) && image.dtype != DType::boolean;
  const DType number = is_integer ? key_type_of(image.dtype) : image.dtype;
  step.use("rank_difference", {.constants = {{"NUMBER_TYPE", kernel_type_of(number)}}});
  Recipe recipe{.stages = stages_of(step, moves), .difference = difference};
  if (difference == Difference::result_less_erosion) recipe.erosion = stages_of(step, {Move::erode});
  return plan_recipe(step, footprint_of(step, image.rank(), Outline::cross), 0, std::move(recipe));
}

}  // namespace
}  // namespace ranks

Plan plan_median(Step& step) {
  using namespace ranks;
  const ArraySpec& image = image_of(step);
  const Footprint footprint = footprint_of(step, image.rank(), Outline::box);
  const std::int64_t points = footprint.points();
  if (points > max_ranked_points) {
    step.refuse_param(
        step.param("size").is_null() ? "radius" : "size",
        fmt::format("the footprint has {} elements, but may have at most {}", points, max_ranked_points));
  }
  const double given = step.param("percentile").as_number();
  const double percentile = given < 0 ? given + 100 : given;
  const std::int64_t rank = std::min(static_cast<std::int64_t>(points * percentile / 100), points - 1);
  const bool descending = rank > points / 2;
  const Stage stage{{sample_of(step.param("cval").as_number(), image.dtype), border_of(step), descending}};
  return plan_recipe(step, footprint, static_cast<int>(descending ? points - 1 - rank : rank),
                     {.stages = {stage}});
}

Plan plan_erode(Step& step) { return ranks::plan_morphology(step, {ranks::Move::erode}); }
Plan plan_dilate(Step& step) { return ranks::plan_morphology(step, {ranks::Move::dilate}); }
Plan plan_open(Step& step) { return ranks::plan_morphology(step, {ranks::Move::erode, ranks::Move::dilate}); }
Plan plan_close(Step& step) {
  return ranks::plan_morphology(step, {ranks::Move::dilate, ranks::Move::erode});
}

Plan plan_white_tophat(Step& step) {
  using namespace ranks;
  return plan_difference(step, {Move::erode, Move::dilate}, Difference::image_less_result);
}

Plan plan_black_tophat(Step& step) {
  using namespace ranks;
  return plan_difference(step, {Move::dilate, Move::erode}, Difference::result_less_image);
}

Plan plan_morphological_gradient(Step& step) {
  using namespace ranks;
  return plan_difference(step, {Move::dilate}, Difference::result_less_erosion);
}

}  // namespace kiln::image
