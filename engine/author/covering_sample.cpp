#include "author/covering_sample.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <string>

#include "plugin/job.hpp"

namespace kiln::author {
namespace {

// Bounds the search in a huge space.
constexpr std::size_t most_contenders = 4096;

/// Numbers each value of each kernel's macros, and notes which have been seen together.
class Coverage {
 public:
  std::vector<int> values_of(const Value::Map& macros) {
    const Value* kernel = find(macros, kernel_macro);
    std::vector<int> values;
    for (const auto& [name, value] : macros) {
      const std::string key =
          (kernel != nullptr ? kernel->as_string() : "") + " " + name + " " + value.to_string();
      values.push_back(numbers_.try_emplace(key, numbers_.size()).first->second);
    }
    return values;
  }

  [[nodiscard]] std::size_t value_count() const { return numbers_.size(); }

  /// New values, and new pairs.
  [[nodiscard]] std::pair<int, int> gain(const std::vector<int>& values) const {
    std::pair<int, int> counts;
    for (std::size_t i = 0; i < values.size(); ++i) {
      for (std::size_t j = i; j < values.size(); ++j)
        (i == j ? counts.first : counts.second) += seen_.contains({values[i], values[j]}) ? 0 : 1;
    }
    return counts;
  }

  void add(const std::vector<int>& values) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      for (std::size_t j = i; j < values.size(); ++j) seen_.emplace(values[i], values[j]);
    }
  }

 private:
  std::map<std::string, int> numbers_;
  std::set<std::pair<int, int>> seen_;
};

}  // namespace

std::vector<std::size_t> covering_sample(const std::vector<Value::Map>& variants,
                                         std::vector<std::size_t> first, std::size_t most) {
  std::vector<std::size_t> chosen = std::move(first);
  chosen.resize(std::min(chosen.size(), most));
  if (variants.size() <= most) {
    const std::set<std::size_t> taken(chosen.begin(), chosen.end());
    for (std::size_t i = 0; i < variants.size(); ++i) {
      if (!taken.contains(i)) chosen.push_back(i);
    }
    return chosen;
  }

  Coverage coverage;
  for (const std::size_t i : chosen) coverage.add(coverage.values_of(variants[i]));
  std::map<std::size_t, std::vector<int>> contenders;
  for (std::size_t i = 0; i < variants.size(); ++i) {
    const std::size_t known = coverage.value_count();
    std::vector<int> values = coverage.values_of(variants[i]);
    // A multiplicative hash, since a stride could keep step with a macro's values.
    const bool is_drawn = (i * 0x9e3779b97f4a7c15ULL >> 32) % variants.size() < most_contenders;
    if (is_drawn || coverage.value_count() > known) contenders[i] = std::move(values);
  }
  while (chosen.size() < most) {
    const auto gain_of = [&](const auto& contender) { return coverage.gain(contender.second); };
    const auto best = std::ranges::max_element(contenders, {}, gain_of);
    if (best == contenders.end() || gain_of(*best) == std::pair(0, 0)) break;
    coverage.add(best->second);
    chosen.push_back(best->first);
  }
  return chosen;
}

}  // namespace kiln::author
