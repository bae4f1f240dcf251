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

// Leaves a macro, unless it is pinned, only the values on its list.
void narrow(Kernel& kernel, const Value::Map& lists, const Value::Map& pinned) {
  for (Macro& macro : kernel.macros) {
    const Value* list = find(lists, macro.name);
    if (list == nullptr || find(pinned, macro.name) != nullptr) continue;
    std::erase_if(macro.values, [&](const Value& value) { return !contains(list->as_list(), value); });
  }
}

// A double, which no number of macros overflows.
double count_combinations(const Kernel& kernel, const Value::Map& pinned) {
  double count = 1;
  for (const Macro& macro : kernel.macros) {
    if (find(pinned, macro.name) == nullptr) count *= static_cast<double>(macro.values.size());
  }
  return count;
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
  add_kernels(lists);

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

std::optional<VariantQuery> Space::query_for(const Kernel& kernel, const Value::Map& lists) const {
  VariantQuery query = query_;
  if (!kernel.runs_on(query.target.value_or(Target{}))) return std::nullopt;
  const Value* kernel_list = find(lists, kernel_macro);
  if (!kernel.name.empty()) {
    const Value name = kernel.name;
    const Value* pinned = find(query.pinned, kernel_macro);
    if (pinned != nullptr ? *pinned != name
                          : kernel_list != nullptr && !contains(kernel_list->as_list(), name))
      return std::nullopt;
    set(query.pinned, kernel_macro, name);
  }
  if (lists.empty()) return query;
  const auto has_list = [&](const Macro& macro) { return find(lists, macro.name) != nullptr; };
  if (kernel_list == nullptr && std::ranges::none_of(kernel.macros, has_list)) return std::nullopt;
  // A macro without a list keeps the value that it would have if this kernel were chosen.
  const Value::Map usual = macros_chosen(job_, query);
  for (const Macro& macro : kernel.macros) {
    if (has_list(macro) || find(query.pinned, macro.name) != nullptr) continue;
    const Value* value = find(usual, macro.name);
    set(query.pinned, macro.name, value != nullptr ? *value : macro.fallback);
  }
  return query;
}

void Space::add_kernels(const Value::Map& lists) {
  Job narrowed = job_;
  std::vector<VariantQuery> queries;
  double combinations = 0;
  for (Kernel& kernel : narrowed.kernels) {
    auto query = query_for(kernel, lists);
    if (!query) continue;
    narrow(kernel, lists, query->pinned);
    const double count = count_combinations(kernel, query->pinned);
    if (count > 0) queries.push_back(std::move(*query));
    combinations += count;
  }
  if (combinations > max_combinations) {
    refuse(
        "{}.{} has {:.0f} combinations of macro values, and a sweep takes at most {}; fix some macros with "
        "the step's `macros`, or list the values to try under `sweep`",
        job_.plugin, job_.name, combinations, max_combinations);
  }
  for (const VariantQuery& query : queries) {
    for (Variant& variant : all_variants(narrowed, query)) add_variant(std::move(variant));
  }
}

void Space::add_variant(Variant variant) {
  if (variant.macros == variants_[0]) return;
  if (const Formula* constraint = broken_constraint(variant)) {
    excluded_.push_back({std::move(variant.macros), "it breaks " + constraint->expression.text()});
  } else if (variant.accuracy > query_.accuracy) {
    excluded_.push_back(
        {std::move(variant.macros), "it is in the accuracy class " + name_of(variant.accuracy)});
  } else {
    variants_.push_back(std::move(variant.macros));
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
