#include "tune/space.hpp"

#include <algorithm>
#include <set>

#include "core/named.hpp"
#include "kiln/error.hpp"

namespace kiln::tune {
namespace {

Value::Map entry_of(const MacrosByJob& macros, const Job& job) {
  return macros.contains(job.name) ? macros.at(job.name) : Value::Map{};
}

// What `choose_variant` gives, if anything.
Value::Map macros_chosen(const Job& job, const VariantQuery& query) {
  try {
    return choose_variant(job, query).macros;
  } catch (const Error&) {
    return {};
  }
}

bool is_listed(const Value::Map& macros, const Value::Map& lists, const Value::Map& pinned) {
  return std::ranges::all_of(macros, [&](const auto& entry) {
    const Value* list = find(lists, entry.first);
    return list == nullptr || contains(pinned, entry) || contains(list->as_list(), entry.second);
  });
}

}  // namespace

const Variant& variant_of(const PlannedStep& step, const Job& job) {
  const auto found = std::ranges::find(step.variants, &job, &Variant::job);
  if (found == step.variants.end()) refuse("the step does not use the job '{}' with these macros", job.name);
  return *found;
}

PlannedStep replan(const StepSpec& spec, const Pipeline& pipeline, const Target& target) {
  Diagnostics diagnostics;
  auto step = plan_step(spec, pipeline, target, diagnostics);
  diagnostics.throw_if_any();
  if (!step) fail("step '{}' cannot be planned", spec.id);
  return std::move(*step);
}

Space::Space(const Pipeline& pipeline, int step, const Job& job, const Target& target)
    : pipeline_(pipeline), step_(step), job_(job) {
  pipeline_.find_tuned = [&job, stored = pipeline.find_tuned](const Job& other, const VariantQuery& query) {
    return &other == &job || !stored ? Tuned{} : stored(other, query);
  };
  const StepSpec& spec = pipeline.steps[step];
  const Variant untuned = variant_of(replan(spec, pipeline_, target), job);
  query_ = {untuned.request, target, spec.accuracy, entry_of(spec.pinned, job)};
  add_favourite(untuned.macros, true);

  const Value::Map lists = entry_of(spec.sweep, job);
  if (lists.empty() && !spec.sweep.empty()) return;
  for (const Kernel& kernel : job.kernels) add_kernel(kernel, lists);

  VariantQuery preferring = query_;
  if (pipeline.find_tuned) {
    preferring.tuned = pipeline.find_tuned(job, query_).macros;
    add_favourite(macros_chosen(job, preferring), true);
    incumbent_ = favourites_.back();
  }
  for (const auto& [name, sets] : job.shipped) {
    if (name != target.to_string() && (name != "cuda" || !target.is_cuda())) continue;
    for (const ShippedSet& shipped : sets) {
      preferring.tuned = shipped.macros;
      add_favourite(macros_chosen(job, preferring), false);
    }
  }
  for (const Kernel& kernel : job.kernels) {
    preferring.tuned = {{std::string(kernel_macro), kernel.name}};
    add_favourite(macros_chosen(job, preferring), false);
  }
}

void Space::add_favourite(const Value::Map& macros, bool may_be_new) {
  const std::size_t index = std::ranges::find(variants_, macros) - variants_.begin();
  if (index == variants_.size() && may_be_new) variants_.push_back(macros);
  if (index < variants_.size() && !contains(favourites_, index)) favourites_.push_back(index);
}

void Space::add_kernel(const Kernel& kernel, const Value::Map& lists) {
  VariantQuery query = query_;
  if (!kernel.name.empty()) {
    const Value* pinned = find(query.pinned, kernel_macro);
    if (pinned != nullptr && *pinned != Value(kernel.name)) return;
    set(query.pinned, kernel_macro, kernel.name);
  }
  if (!lists.empty()) {
    const auto has_list = [&](const Macro& macro) { return find(lists, macro.name) != nullptr; };
    if (find(lists, kernel_macro) == nullptr && std::ranges::none_of(kernel.macros, has_list)) return;
    // A macro without a list keeps the value that it would have if this kernel were chosen.
    const Value::Map usual = macros_chosen(job_, query);
    for (const Macro& macro : kernel.macros) {
      if (has_list(macro) || find(query.pinned, macro.name) != nullptr) continue;
      const Value* value = find(usual, macro.name);
      set(query.pinned, macro.name, value != nullptr ? *value : macro.fallback);
    }
  }
  for (Variant& variant : all_variants(job_, query)) {
    if (variant.macros == variants_[0] || !is_listed(variant.macros, lists, query_.pinned)) continue;
    if (const Formula* constraint = broken_constraint(variant)) {
      excluded_.push_back({std::move(variant.macros), "it breaks " + constraint->expression.text()});
    } else if (variant.accuracy > query.accuracy) {
      excluded_.push_back(
          {std::move(variant.macros), "it is in the accuracy class " + name_of(variant.accuracy)});
    } else {
      variants_.push_back(std::move(variant.macros));
    }
  }
}

std::vector<std::size_t> Space::extremes() const {
  std::map<std::string, std::pair<std::size_t, std::size_t>> first_and_last;
  for (std::size_t i = 0; i < variants_.size(); ++i) {
    const Value* kernel = find(variants_[i], kernel_macro);
    for (const auto& [name, value] : variants_[i]) {
      const auto key = fmt::format("{} {} {}", kernel ? kernel->as_string() : "", name, value.to_string());
      first_and_last.try_emplace(key, i, i).first->second.second = i;
    }
  }
  std::set<std::size_t> chosen(favourites_.begin(), favourites_.end());
  for (const auto& [key, ends] : first_and_last) chosen.insert({ends.first, ends.second});
  return {chosen.begin(), chosen.end()};
}

PlannedStep Space::plan(const Value::Map& pinned, Accuracy accuracy) const {
  StepSpec spec = pipeline_.steps[step_];
  spec.pinned[job_.name] = pinned;
  spec.accuracy = accuracy;
  spec.macro_set.clear();
  PlannedStep step = replan(spec, pipeline_, query_.target.value_or(Target{}));
  static_cast<void>(variant_of(step, job_));
  return step;
}

PlannedStep Space::plan(const Value::Map& macros) const { return plan(macros, query_.accuracy); }

PlannedStep Space::plan_reference() const {
  if (job_.reference.empty()) return plan(variants_[0]);
  // The strictest class that has one, so that the macros which the manifest leaves open are the most
  // accurate.
  for (const Accuracy accuracy : {Accuracy::exact, Accuracy::standard, Accuracy::fast}) {
    const Value::Map macros = macros_chosen(job_, {query_.request, query_.target, accuracy, job_.reference});
    if (!macros.empty()) return plan(macros, std::max(accuracy, query_.accuracy));
  }
  return plan(variants_[0]);
}

}  // namespace kiln::tune
