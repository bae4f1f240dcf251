#include "plugin/variant.hpp"

#include <algorithm>
#include <array>
#include <functional>

#include "core/named.hpp"
#include "kiln/error.hpp"
#include "kiln/parts.hpp"
#include "kiln/text.hpp"

namespace kiln {
namespace {

constexpr std::int64_t max_variants = 1'000'000;

// The kernel's own spelling of the value, so that 1 and 1.0 compile alike; null if it does not allow it.
const Value* declared_value(const Macro& macro, const Value& value) {
  const auto found = std::find(macro.values.begin(), macro.values.end(), value);
  return found == macro.values.end() ? nullptr : &*found;
}

bool accepts(const Kernel& kernel, const Value::Map& macros) {
  return std::all_of(macros.begin(), macros.end(), [&](const auto& entry) {
    if (entry.first == kernel_macro) return entry.second == Value(kernel.name);
    const Macro* macro = find_named(kernel.macros, entry.first);
    return macro != nullptr && declared_value(*macro, entry.second) != nullptr;
  });
}

bool is_candidate(const Kernel& kernel, const VariantQuery& query) {
  return accepts(kernel, query.pinned) && (!query.target || kernel.runs_on(*query.target));
}

Accuracy accuracy_of(const Variant& variant) {
  const auto& formula = variant.kernel->accuracy;
  if (!formula) return Accuracy::exact;
  const std::string name = formula->evaluate(variant.variables()).to_string();
  const auto found = std::find(accuracy_names.begin(), accuracy_names.end(), name);
  if (found == accuracy_names.end())
    refuse("{}", formula->where.describe("unknown accuracy class '" + name + "'"));
  return static_cast<Accuracy>(found - accuracy_names.begin());
}

Variant make_variant(const Job& job, const Kernel& kernel, const VariantQuery& query, const Value::Map& base,
                     Origin origin) {
  Variant variant{&job, &kernel, {}, query.request, {}, query.pinned.empty() ? origin : Origin::pinned};
  if (!kernel.name.empty()) variant.macros.emplace_back(kernel_macro, kernel.name);
  for (const Macro& macro : kernel.macros) {
    const Value* value = find(query.pinned, macro.name);
    if (value == nullptr) value = find(base, macro.name);
    variant.macros.emplace_back(macro.name,
                                value != nullptr ? *declared_value(macro, *value) : macro.fallback);
  }
  variant.accuracy = accuracy_of(variant);
  return variant;
}

bool is_legal(const Variant& variant, const VariantQuery& query) {
  return variant.accuracy <= query.accuracy && broken_constraint(variant) == nullptr;
}

std::vector<Variant> variants_by_preference(const Job& job, const VariantQuery& query) {
  std::vector<Variant> variants;
  const auto add = [&](const Value::Map& base, Origin origin, const std::optional<Formula>& when) {
    for (const Kernel& kernel : job.kernels) {
      if (!is_candidate(kernel, query) || !accepts(kernel, base)) continue;
      Variant variant = make_variant(job, kernel, query, base, origin);
      if (!when || when->holds(variant.variables())) variants.push_back(std::move(variant));
    }
  };
  if (!query.tuned.empty()) add(query.tuned, Origin::tuned, {});
  const Target target = query.target.value_or(Target{});
  for (const std::string& name :
       {Target{target.backend, target.arch}.to_string(), std::string(target.is_cuda() ? "cuda" : "")}) {
    const auto sets = job.shipped.find(name);
    if (sets == job.shipped.end()) continue;
    for (const ShippedSet& set : sets->second) add(set.macros, Origin::shipped, set.when);
  }
  add({}, Origin::manifest, {});
  return variants;
}

std::size_t differences(const Variant& a, const Variant& b) {
  return std::count_if(a.macros.begin(), a.macros.end(),
                       [&](const auto& entry) { return !contains(b.macros, entry); });
}

// One at a time, since all of them may take much memory. It stops once `visit` gives false.
void for_each_variant(const Job& job, const VariantQuery& query, const std::function<bool(Variant&)>& visit) {
  for (const Kernel& kernel : job.kernels) {
    if (!is_candidate(kernel, query)) continue;
    Shape counts;
    std::int64_t total = 1;
    for (const Macro& macro : kernel.macros) {
      total *= counts.emplace_back(find(query.pinned, macro.name) != nullptr ? 1 : std::ssize(macro.values));
      if (total > max_variants)
        refuse("{}.{} has more than {} variants; pin some of its macros", job.plugin, job.name, max_variants);
    }
    Shape index(counts.size(), 0);
    do {
      Value::Map macros;
      for (std::size_t i = 0; i < index.size(); ++i)
        macros.emplace_back(kernel.macros[i].name, kernel.macros[i].values[index[i]]);
      Variant variant = make_variant(job, kernel, query, macros, Origin::manifest);
      if (!visit(variant)) return;
    } while (next_index(index, counts, counts.size()));
  }
}

// The legal variant that is closest to the one refused, keeping the user's pins where that is possible.
std::string way_out(const Variant& refused, VariantQuery query) {
  std::optional<Variant> closest;
  const auto consider = [&](Variant& variant) {
    const bool is_closer = !closest || differences(variant, refused) < differences(*closest, refused);
    if (is_closer && is_legal(variant, query)) closest = std::move(variant);
    return true;
  };
  for_each_variant(*refused.job, query, consider);
  if (!closest && !query.pinned.empty()) {
    query.pinned.clear();
    for_each_variant(*refused.job, query, consider);
  }
  return closest ? "; try " + Value(closest->macros).to_string() : "";
}

[[noreturn]] void refuse_variant(const Variant& variant, const VariantQuery& query) {
  const std::string macros = Value(variant.macros).to_string();
  if (const Formula* constraint = broken_constraint(variant)) {
    refuse("the macros {} break the constraint '{}' at {}{}", macros, constraint->expression.text(),
           constraint->where.to_string(), way_out(variant, query));
  }
  refuse("the macros {} are in the accuracy class '{}', but the step asks for '{}'; set 'accuracy: {}'{}",
         macros, name_of(variant.accuracy), name_of(query.accuracy), name_of(variant.accuracy),
         way_out(variant, query));
}

}  // namespace

std::string name_of(Origin origin) {
  return std::array{"pinned", "tuned", "shipped", "default"}.at(static_cast<std::size_t>(origin));
}

Value::Map Variant::variables() const {
  Value::Map all = macros;
  all.insert(all.end(), request.constants.begin(), request.constants.end());
  all.insert(all.end(), request.facts.begin(), request.facts.end());
  for (const auto& [name, formula] : kernel->definitions) set(all, name, formula.evaluate(all));
  return all;
}

CompileRequest Variant::compile_request(const Target& target, const std::string& macro_set) const {
  CompileRequest compile{job->plugin + "." + job->name,
                         kernel->source,
                         job->plugin_folder,
                         kernel->entry,
                         macros,
                         macro_set,
                         target,
                         request.generated};
  compile.macros.insert(compile.macros.end(), request.constants.begin(), request.constants.end());
  compile.target.arch_specific =
      target.is_cuda() && kernel->required_arch && kernel->required_arch->arch_specific;
  return compile;
}

const Formula* broken_constraint(const Variant& variant) {
  const Value::Map variables = variant.variables();
  for (const Formula& constraint : variant.kernel->constraints) {
    if (!constraint.holds(variables)) return &constraint;
  }
  return nullptr;
}

std::vector<Variant> all_variants(const Job& job, const VariantQuery& query) {
  std::vector<Variant> variants;
  for_each_variant(job, query, [&](Variant& variant) {
    variants.push_back(std::move(variant));
    return true;
  });
  return variants;
}

std::vector<Variant> legal_variants(const Job& job, const VariantQuery& query) {
  auto variants = all_variants(job, query);
  std::erase_if(variants, [&](const Variant& variant) { return !is_legal(variant, query); });
  return variants;
}

Variant choose_variant(const Job& job, const VariantQuery& query) {
  const auto preferred = variants_by_preference(job, query);
  for (const Variant& variant : preferred) {
    if (is_legal(variant, query)) return variant;
  }
  if (query.pinned.empty()) {
    std::optional<Variant> first;
    for_each_variant(job, query, [&](Variant& variant) {
      if (is_legal(variant, query)) first = std::move(variant);
      return !first;
    });
    if (first) return *first;
  }
  if (!preferred.empty()) refuse_variant(preferred[0], query);
  const bool pins_fit = std::any_of(job.kernels.begin(), job.kernels.end(),
                                    [&](const Kernel& kernel) { return accepts(kernel, query.pinned); });
  const std::string pins = Value(query.pinned).to_string();
  if (!pins_fit)
    refuse("no one kernel of '{}' takes all of {}; `kiln ops` lists each kernel's macros", job.name, pins);
  refuse("no kernel of '{}'{} runs on {}; see 'requires' in the plugin's manifest", job.name,
         query.pinned.empty() ? "" : " with " + pins, query.target.value_or(Target{}).to_string());
}

}  // namespace kiln
