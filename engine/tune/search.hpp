// Chooses which variants to measure next. It is pure: the same calls give the same answers.
#pragma once

#include <cstddef>
#include <optional>
#include <random>
#include <vector>

#include "kiln/value.hpp"

namespace kiln::tune {

/// Looks among the neighbours of the best variants so far and a random sample of the rest, and takes those
/// for which a Gaussian process gives the lowest optimistic time.
class GuidedSearch {
 public:
  GuidedSearch(const std::vector<Value::Map>& variants, unsigned seed);

  /// Up to `count` variants that were neither proposed nor recorded before, by index.
  std::vector<std::size_t> propose(std::size_t count);
  /// Notes that the variant will be measured, as if it had been proposed.
  void reserve(std::size_t variant);
  /// Without a time, the variant failed.
  void record(std::size_t variant, std::optional<double> seconds);

 private:
  enum class State { open, pending, measured };
  struct Observation {
    std::size_t variant;
    double log_seconds;  ///< Infinite for a failure.
  };

  [[nodiscard]] double separation(std::size_t a, std::size_t b) const;
  [[nodiscard]] std::vector<double> covariances(std::size_t variant,
                                                const std::vector<std::size_t>& others) const;
  void fit_weights(const std::vector<Observation>& observed);
  [[nodiscard]] bool are_neighbours(std::size_t a, std::size_t b) const;
  [[nodiscard]] std::vector<Observation> scaled_observations() const;
  std::vector<std::size_t> shortlist(const std::vector<Observation>& best_first);

  /// For each variant and macro: the value's place among the macro's, from 0 to 1; -1 where it has none.
  std::vector<std::vector<double>> places_;
  std::vector<bool> is_ordered_;  // By macro.
  std::vector<double> weights_;   // By macro: how much a change of it separates two variants.
  std::vector<State> states_;
  std::vector<Observation> observations_;
  std::mt19937 random_;
};

}  // namespace kiln::tune
