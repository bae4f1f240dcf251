// A setting that only dropped steps would take is most likely a mistake, such as a forgotten switch.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "pipeline/variables.hpp"

namespace kiln {

class IdleSettings {
 public:
  /// The settings that `variables` has met before the first step count as having an effect.
  explicit IdleSettings(Variables& variables)
      : variables_(variables), effective_(variables.take_settings_met()) {}

  /// Substitutes the variables of the next step, and notes which settings it takes.
  Node substitute_step(const Node& written);
  /// `ids` has one for each of those steps.
  [[nodiscard]] std::vector<std::string> warnings(const std::vector<std::string>& ids,
                                                  const std::vector<std::string>& dropped_ids) const;

 private:
  Variables& variables_;
  std::set<std::string> effective_;           // Whichever steps are dropped.
  std::vector<std::set<std::string>> taken_;  // By step.
};

}  // namespace kiln
