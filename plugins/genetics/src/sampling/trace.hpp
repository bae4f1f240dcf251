// What Markov chains have drawn, and whether it can be trusted.
#pragma once

#include <filesystem>
#include <kiln/plan.hpp>
#include <optional>
#include <string>
#include <vector>

namespace kiln::genetics {

struct Trace {
  std::vector<std::string> names;
  std::int64_t chains = 0;
  std::vector<double> values;  ///< (draw, chain, parameter).

  [[nodiscard]] std::int64_t draws() const { return std::ssize(values) / (chains * std::ssize(names)); }
  [[nodiscard]] double at(std::int64_t draw, std::int64_t chain, std::size_t parameter) const {
    return values[(draw * chains + chain) * names.size() + parameter];
  }
};

/// A chain is cut in halves, each of which needs a few draws for its variance and correlations.
constexpr std::int64_t fewest_draws = 8;

/// Where a step's results go, besides its report.
struct TraceFiles {
  std::optional<std::filesystem::path> summary = {};
  std::optional<std::filesystem::path> draws = {};
  std::optional<std::filesystem::path> plot = {};
};

/// Reports each parameter's moments, quantiles, split R-hat and effective sample size, warns of chains that
/// have not converged, and writes the files.
void publish_trace(Context& context, const Trace& trace, const TraceFiles& files);

}  // namespace kiln::genetics
