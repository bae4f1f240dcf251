#pragma once

#include <cmath>
#include <kiln/plan.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kiln::genetics {

/// A mapping inside a parameter, which the manifest cannot check. It keeps references to the step and the
/// value.
class Fields {
 public:
  /// `place` is what messages call it. Refuses anything but a mapping of these `keys`.
  Fields(const Step& step, std::string_view param, std::string place, const Value& value,
         const std::vector<std::string>& keys);

  /// Null if it is not given.
  [[nodiscard]] const Value* field(std::string_view key) const;
  /// Without a `fallback` it must be given.
  [[nodiscard]] double number(std::string_view key, std::optional<double> fallback, double least = -HUGE_VAL,
                              double most = HUGE_VAL) const;
  [[nodiscard]] Fields nested(std::string_view key, const std::vector<std::string>& keys) const;

  void reject(const std::string& cause) const;

 private:
  const Step& step_;
  std::string_view param_;
  std::string place_;
  const Value& value_;
};

}  // namespace kiln::genetics
