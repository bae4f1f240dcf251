#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace kiln::genetics {

/// Numbers chromosomes in the order in which they come. `20`, `chr20` and `Chr20` are one. A draft assembly
/// may have millions.
class ChromosomeNames {
 public:
  ChromosomeNames() = default;
  explicit ChromosomeNames(const std::vector<std::string>& names);

  /// Returns its number, which is a new one if the name is.
  std::int64_t add(std::string_view name);
  [[nodiscard]] std::optional<std::int64_t> find(std::string_view name) const;
  /// Each as it was spelt first.
  [[nodiscard]] const std::vector<std::string>& list() const { return names_; }

 private:
  std::vector<std::string> names_;
  std::unordered_map<std::string, std::int64_t> numbers_;
};

}  // namespace kiln::genetics
