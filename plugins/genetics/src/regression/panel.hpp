// The markers and the trait of a regression, joined on their ids.
#pragma once

#include <kiln/plan.hpp>
#include <span>
#include <string>
#include <vector>

namespace kiln::genetics {

struct Panel {
  std::vector<std::string> ids;  ///< In the order of the table of markers.
  std::vector<std::string> markers;
  /// (line, marker), less each marker's mean over all lines; 0 where it is missing.
  std::vector<double> genotypes;
  std::vector<std::int64_t> phenotyped;  ///< The lines that have a value of the trait.
  std::vector<double> trait;             ///< For each of those. For probit, 1 in the upper class and else 0.
  std::int64_t missing_genotypes = 0;

  /// Reads the step's `markers` and `phenotypes`, and warns of what it leaves out.
  Panel(Step& step, bool is_probit);

  [[nodiscard]] std::span<const double> genotypes_of(std::int64_t line) const {
    return std::span(genotypes).subspan(line * markers.size(), markers.size());
  }

 private:
  void read_markers(Step& step);
  void centre_markers();
  void read_trait(Step& step, bool is_probit);
};

}  // namespace kiln::genetics
