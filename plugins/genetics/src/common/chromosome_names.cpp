#include "common/chromosome_names.hpp"

#include <kiln/text.hpp>

namespace kiln::genetics {
namespace {

std::string bare_name(std::string_view name) {
  const std::string lower = to_lower(name);
  return lower.starts_with("chr") ? lower.substr(3) : lower;
}

}  // namespace

ChromosomeNames::ChromosomeNames(const std::vector<std::string>& names) : names_(names) {
  for (std::int64_t i = 0; i < std::ssize(names); ++i) numbers_.emplace(bare_name(names[i]), i);
}

std::int64_t ChromosomeNames::add(std::string_view name) {
  const auto [entry, is_new] = numbers_.try_emplace(bare_name(name), std::ssize(names_));
  if (is_new) names_.emplace_back(name);
  return entry->second;
}

std::optional<std::int64_t> ChromosomeNames::find(std::string_view name) const {
  const auto entry = numbers_.find(bare_name(name));
  return entry == numbers_.end() ? std::nullopt : std::optional(entry->second);
}

}  // namespace kiln::genetics
