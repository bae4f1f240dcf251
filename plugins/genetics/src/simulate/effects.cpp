#include "simulate/effects.hpp"

#include <algorithm>
#include <cmath>
#include <kiln/error.hpp>
#include <utility>

#include "common/fields.hpp"

namespace kiln::genetics::simulate {
namespace {

constexpr double huge = 1e6;

std::vector<MutationClass> read_classes(const Step& step, std::string_view param) {
  const Value& list = step.param(param);
  if (list.is_null()) return {{1, 0, 0, 0.5, 0, no_mask}};
  if (!list.is_list() || list.as_list().empty()) {
    step.refuse_param(param,
                      fmt::format("'{}' must be a list such as [{{fraction: 1, s: -0.01, h: 0.5}}]", param));
  }
  std::vector<MutationClass> classes;
  double total = 0;
  for (const Value& entry : list.as_list()) {
    const Fields fields(step, param, fmt::format("class {}", &entry - list.as_list().data() + 1), entry,
                        {"fraction", "s", "h", "effect_sd"});
    const double fraction =
        fields.number("fraction", list.as_list().size() == 1 ? std::optional(1.0) : std::nullopt, 0, 1);
    MutationClass kind{total += fraction,
                       0,
                       0,
                       fields.number("h", 0.5, -huge, huge),
                       fields.number("effect_sd", 0, 0, 1e100),
                       no_mask};
    if (const Value* s = fields.field("s"); s != nullptr && s->is_map()) {
      const Fields gamma = fields.nested("s", {"gamma_mean", "gamma_shape"});
      kind.s = gamma.number("gamma_mean", {}, -huge, huge);
      kind.gamma_shape = gamma.number("gamma_shape", {}, 1 / huge, huge);
    } else {
      kind.s = fields.number("s", 0, -huge, huge);
    }
    if (fraction > 0) classes.push_back(kind);
  }
  // Thirds written as 0.333 pass.
  if (std::abs(total - 1) > 2e-3) {
    step.refuse_param(param, fmt::format("the fractions in '{}' add up to {:g}, not to 1", param, total));
  }
  for (MutationClass& kind : classes) kind.cumulative_fraction /= total;
  return classes;
}

std::int64_t fixed_log_fitness(double gain) {
  return std::llrint(std::max(std::log1p(std::max(gain, -1.0)), lethal) * fitness_scale);
}

/// Classes with the same effects share a mask.
void assign_mask(Effects& effects, MutationClass& kind) {
  if (kind.s == 0) return;
  Selection& selection = effects.selection;
  const std::int64_t heterozygous = fixed_log_fitness(kind.h * kind.s);
  const std::int64_t homozygous = fixed_log_fitness(kind.s);
  int mask = 0;
  while (mask < effects.counted_classes &&
         (selection.heterozygous[mask] != heterozygous || selection.homozygous[mask] != homozygous)) {
    ++mask;
  }
  if (kind.gamma_shape > 0 || mask == counted_masks) {
    kind.mask = looked_up_mask;
    effects.has_lookups = true;
    return;
  }
  kind.mask = mask;
  selection.heterozygous[mask] = heterozygous;
  selection.homozygous[mask] = homozygous;
  effects.counted_classes = std::max(effects.counted_classes, mask + 1);
}

double positive_param(const Step& step, std::string_view name) {
  const Value& value = step.param(name);
  if (value.is_null() || value.as_number() <= 0) {
    step.refuse_param(
        value.is_null() ? "selection" : name,
        fmt::format("{} selection needs a '{}' above 0", step.param("selection").as_string(), name));
  }
  return value.as_number();
}

void read_trait_selection(Step& step, Effects& effects, bool has_founders) {
  Selection& selection = effects.selection;
  const std::string& scheme = step.param("selection").as_string();
  if (scheme != "none" && !effects.has_trait) {
    step.refuse_param("selection",
                      "no allele affects the trait; give a class an 'effect_sd', or give 'effects'");
  }
  selection.optimum = step.param("optimum").as_number();
  selection.width = 1;
  if (scheme == "truncation") {
    selection.scheme = Scheme::truncation;
    selection.kept_fraction = positive_param(step, "kept_fraction");
  } else if (scheme != "none") {
    selection.scheme = scheme == "gaussian" ? Scheme::gaussian : Scheme::quadratic;
    selection.width = positive_param(step, "width");
  }

  const bool has_width = scheme == "gaussian" || scheme == "quadratic";
  for (const auto& [param, is_used] :
       {std::pair("width", has_width), {"kept_fraction", scheme == "truncation"}}) {
    if (!is_used && step.has_param(param))
      step.warn(fmt::format("'{}' has no effect, since 'selection' is {}", param, scheme));
  }

  const Value& variance = step.param("environmental_variance");
  const Value& heritability = step.param("heritability");
  if (!heritability.is_null() && (!variance.is_null() || !has_founders)) {
    step.refuse_param("heritability",
                      "'heritability' needs founders, and takes the place of 'environmental_variance'");
  }
  selection.environmental_variance = variance.value_or(0.0);
  selection.heritability = heritability.value_or(0.0);
}

}  // namespace

Effects read_effects(Step& step, bool mutates, bool has_founders) {
  Effects effects;
  effects.mutation_classes = read_classes(step, "mutation_classes");
  effects.founder_classes = read_classes(step, "founder_classes");
  for (const char* param : {"founder_classes", "effects"}) {
    if (!has_founders && step.has_param(param)) {
      step.refuse_param(param,
                        fmt::format("'{}' needs founders, in the inputs 'haplotypes' and 'sites'", param));
    }
  }
  if (step.has_param("effects")) {
    effects.table.emplace(step.path("effects"), step.param("effects_column").as_string());
    for (MutationClass& kind : effects.founder_classes) kind.effect_sd = 0;
  }
  if (!mutates) effects.mutation_classes.clear();

  // A normal draw lies further out once in 4e11 times, and is then clipped.
  constexpr double widest_draw = 7;
  double largest = effects.table ? effects.table->largest() : 0;
  for (auto* classes : {&effects.mutation_classes, &effects.founder_classes}) {
    for (MutationClass& kind : *classes) {
      assign_mask(effects, kind);
      largest = std::max(largest, widest_draw * kind.effect_sd);
    }
  }
  effects.has_trait = largest > 0;
  effects.selection.effect_unit = largest / largest_effect;
  read_trait_selection(step, effects, has_founders);
  return effects;
}

}  // namespace kiln::genetics::simulate
