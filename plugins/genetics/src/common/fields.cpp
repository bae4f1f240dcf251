#include "common/fields.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <kiln/text.hpp>
#include <utility>

namespace kiln::genetics {

Fields::Fields(const Step& step, std::string_view param, std::string place, const Value& value,
               const std::vector<std::string>& keys)
    : step_(step), param_(param), place_(std::move(place)), value_(value) {
  if (!value.is_map())
    reject(fmt::format("must be a mapping of {}, not '{}'", join(keys), value.to_string()));
  for (const auto& [key, unused] : value.as_map()) {
    if (std::ranges::count(keys, key) == 0)
      reject(fmt::format("has the unknown key '{}'; {}", key, suggest(key, keys)));
  }
}

const Value* Fields::field(std::string_view key) const {
  const Value* found = find(value_.as_map(), key);
  return found != nullptr && found->is_null() ? nullptr : found;
}

double Fields::number(std::string_view key, std::optional<double> fallback, double least, double most) const {
  const Value* given = field(key);
  if (given == nullptr && !fallback) reject(fmt::format("needs '{}'", key));
  if (given == nullptr) return fallback.value_or(0);
  if (!given->is_number() || !(given->as_number() >= least && given->as_number() <= most)) {
    const std::string range = std::isinf(most) ? "" : fmt::format(" from {:g} to {:g}", least, most);
    reject(fmt::format("needs a number{} for '{}', not '{}'", range, key, given->to_string()));
  }
  return given->as_number();
}

Fields Fields::nested(std::string_view key, const std::vector<std::string>& keys) const {
  return {step_, param_, fmt::format("'{}' of {}", key, place_), member(value_, key), keys};
}

void Fields::reject(const std::string& cause) const {
  step_.refuse_param(param_, fmt::format("{} in '{}' {}", place_, param_, cause));
}

}  // namespace kiln::genetics
