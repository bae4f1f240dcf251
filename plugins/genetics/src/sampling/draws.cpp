#include <algorithm>
#include <cmath>
#include <kiln/device_state.hpp>
#include <kiln/error.hpp>
#include <kiln/sizes.hpp>
#include <limits>

#include "sampling/sampling.hpp"

namespace kiln::genetics {
namespace draws {
namespace {

using ::genetics::DrawParameters;

/// A parameter, and the port that can give it for each element.
struct Source {
  std::string param;
  std::string port;
  double value = 0;  ///< At first, what stands for a parameter that is not set.
};

struct Family {
  std::vector<Source> sources = {};
  std::string requirement = {};
  std::optional<DType> dtype = {};  ///< Where the step has no choice.
};

Family family_of(Distribution distribution) {
  switch (distribution) {
    case Distribution::bernoulli:
      return {{{"probability", "probabilities"}}, "a probability lies between 0 and 1", DType::boolean};
    case Distribution::poisson:
      return {{{"rate", "rates"}}, "a rate lies between 0 and 2^62", DType::int64};
    case Distribution::normal:
      return {{{"mean", "means"}, {"sigma", "sigmas"}},
              "mean and sigma must be finite, and sigma not negative"};
    case Distribution::truncated_normal:
      return {{{"mean", "means"},
               {"sigma", "sigmas"},
               {"lower", "lower_bounds", -HUGE_VAL},
               {"upper", "upper_bounds", HUGE_VAL}},
              "mean and sigma must be finite, sigma above 0, and the lower bound below the upper"};
    default:
      return {};
  }
}

class DrawTask : public Task {
 public:
  DrawTask(Context& context, Family family, std::int64_t seed, int stream)
      : context_(context),
        family_(std::move(family)),
        seed_(seed),
        stream_(stream),
        first_invalid_(context.upload(std::vector{none})) {}

  void run(const Slab& slab) override {
    const ArrayView& out = slab.output("draws");
    if (out.elements() == 0) return;
    DrawParameters parameters{};
    for (std::size_t i = 0; i < family_.sources.size(); ++i) {
      parameters.sources[i].value = family_.sources[i].value;
      const auto array = slab.inputs.find(family_.sources[i].port);
      if (array == slab.inputs.end()) continue;
      if (array->second.dtype == DType::float32) parameters.sources[i].floats = array->second.as<float>();
      if (array->second.dtype == DType::float64) parameters.sources[i].doubles = array->second.as<double>();
    }
    const std::int64_t first = out.shape.empty() ? 0 : out.offset[0] * (out.elements() / out.shape[0]);
    context_.launch("draw", {{"draws", out.data},
                             {"parameters", parameters},
                             {"first_invalid", first_invalid_},
                             {"count", out.elements()},
                             {"first", first},
                             {"seed", seed_},
                             {"stream", stream_}});
  }

  State save(const Slab& /*whole_ports*/) override {
    State state;
    save_memory(context_, state, "first_invalid", first_invalid_.data(), first_invalid_.bytes());
    return state;
  }

  void restore(const State& state, const Slab& /*whole_ports*/) override {
    merge_memory<std::uint64_t>(context_, state, "first_invalid", first_invalid_.data(),
                                first_invalid_.bytes(), std::ranges::min);
  }

  void finish(const Slab& /*whole_ports*/) override {
    const std::uint64_t index = context_.download<std::uint64_t>(first_invalid_.data());
    if (index != none)
      refuse("cannot draw the element {}, counted from 0 in C order: {}", index, family_.requirement);
  }

 private:
  static constexpr std::uint64_t none = std::numeric_limits<std::uint64_t>::max();

  Context& context_;
  Family family_;
  std::int64_t seed_;
  int stream_;
  Buffer first_invalid_;
};

ArraySpec shape_of_draws(const Step& step, const Family& family) {
  std::optional<ArraySpec> spec;
  for (const Source& source : family.sources) {
    if (!step.has_input(source.port)) continue;
    const ArraySpec& input = step.input(source.port);
    if (step.has_param("shape")) {
      step.refuse_param("shape", fmt::format("the input '{0}' gives the shape; leave out 'shape', or that "
                                             "input (in a pipeline: inputs: {{{0}: []}})",
                                             source.port));
    }
    if (spec && spec->shape() != input.shape()) {
      refuse("the input '{}' is {}, but the one before it is {}", source.port, input.to_string(),
             spec->to_string());
    }
    spec = spec.value_or(input);
  }
  if (spec) return *spec;
  if (!step.has_param("shape")) step.refuse_param("shape", "without an input, the step needs a 'shape'");
  return ArraySpec::of(DType::float32, step.param("shape").as<Shape>());
}

}  // namespace
}  // namespace draws

Plan plan_draws(Step& step, Distribution distribution) {
  draws::Family family = draws::family_of(distribution);
  Split split{.axes = {{"draws", 0}}};
  for (draws::Source& source : family.sources) {
    if (step.has_param(source.param)) source.value = step.param(source.param).as_number();
    split.axes[source.port] = 0;
  }
  ArraySpec spec = draws::shape_of_draws(step, family);
  spec.attributes.clear();
  spec.dtype = family.dtype ? *family.dtype : step.param("dtype").as<DType>();
  const DType part = spec.dtype == DType::complex64    ? DType::float32
                     : spec.dtype == DType::complex128 ? DType::float64
                                                       : spec.dtype;
  step.use("draw", {.constants = {{"DISTRIBUTION", static_cast<int>(distribution)},
                                  {"ELEMENT_T", kernel_type_of(part)}}});

  Plan plan;
  plan.outputs["draws"] = spec;
  if (spec.rank() > 0) plan.splits = {split};
  plan.scratch_bytes = [](int, std::int64_t) { return buffer_bytes<std::uint64_t>(1); };
  plan.sharing = Sharing::parallel;
  plan.start = [family, seed = step.param("random_seed").as_int(),
                stream = static_cast<int>(step.param("random_stream").as_int())](Context& context) {
    return std::make_unique<draws::DrawTask>(context, family, seed, stream);
  };
  return plan;
}

}  // namespace kiln::genetics
