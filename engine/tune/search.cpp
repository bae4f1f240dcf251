#include "tune/search.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/named.hpp"

namespace kiln::tune {
namespace {

constexpr std::size_t most_observations = 160;
constexpr std::size_t leaders = 4;
constexpr std::size_t random_candidates = 400;
constexpr double correlation_length = 3;  // In macros changed.
constexpr double weight_step = 2.5;
constexpr double weight_log_deviation = 1.5;
constexpr double noise_variance = 0.01;
constexpr double optimism = 2;  // In standard deviations.
// Beyond this, how slow a variant is says nothing about where the fast ones are.
constexpr double largest_log_slowness = 2;

/// A Gaussian process on a fixed set of points, conditioned on one of them at a time.
class Posterior {
 public:
  explicit Posterior(std::size_t points) : means_(points, 0), variances_(points, 1) {}

  [[nodiscard]] double mean(std::size_t point) const { return means_[point]; }
  [[nodiscard]] double lower_bound(std::size_t point) const {
    return means_[point] - optimism * std::sqrt(std::max(variances_[point], 0.0));
  }

  /// Of the values observed so far, up to a constant.
  [[nodiscard]] double log_likelihood() const { return log_likelihood_; }

  /// `column` holds the point's prior covariance with each point. This is one step of Cholesky's method.
  void observe(std::size_t point, double value, std::vector<double> column) {
    for (const auto& earlier : columns_) {
      for (std::size_t i = 0; i < column.size(); ++i) column[i] -= earlier[i] * earlier[point];
    }
    const double deviation = std::sqrt(variances_[point] + noise_variance);
    const double surprise = (value - means_[point]) / deviation;
    for (std::size_t i = 0; i < column.size(); ++i) {
      column[i] /= deviation;
      means_[i] += column[i] * surprise;
      variances_[i] -= column[i] * column[i];
    }
    columns_.push_back(std::move(column));
    log_likelihood_ -= surprise * surprise / 2 + std::log(deviation);
  }

 private:
  std::vector<double> means_;
  std::vector<double> variances_;
  std::vector<std::vector<double>> columns_;
  double log_likelihood_ = 0;
};

}  // namespace

GuidedSearch::GuidedSearch(const std::vector<Value::Map>& variants, unsigned seed)
    : places_(variants.size()), states_(variants.size(), State::open), random_(seed) {
  std::map<std::string, Value::List> macros;
  for (const Value::Map& variant : variants) {
    for (const auto& [name, value] : variant) {
      if (!contains(macros[name], value)) macros[name].push_back(value);
    }
  }
  for (auto& [name, values] : macros) {
    weights_.push_back(1);
    is_ordered_.push_back(std::ranges::all_of(values, &Value::is_number));
    if (is_ordered_.back()) std::ranges::sort(values, {}, &Value::as_number);
    const auto last = static_cast<double>(std::max<std::size_t>(values.size() - 1, 1));
    for (std::size_t i = 0; i < variants.size(); ++i) {
      const Value* value = find(variants[i], name);
      places_[i].push_back(
          value == nullptr ? -1
                           : static_cast<double>(std::ranges::find(values, *value) - values.begin()) / last);
    }
  }
}

void GuidedSearch::reserve(std::size_t variant) { states_.at(variant) = State::pending; }

void GuidedSearch::record(std::size_t variant, std::optional<double> seconds) {
  states_.at(variant) = State::measured;
  observations_.push_back({variant, seconds ? std::log(std::max(*seconds, 1e-9)) : INFINITY});
}

double GuidedSearch::separation(std::size_t a, std::size_t b) const {
  double sum = 0;
  for (std::size_t macro = 0; macro < is_ordered_.size(); ++macro) {
    const double first = places_[a][macro];
    const double second = places_[b][macro];
    if (first == second) continue;
    const bool has_order = is_ordered_[macro] && first >= 0 && second >= 0;
    sum += weights_[macro] * (has_order ? 0.25 + 1.25 * std::abs(first - second) : 1);
  }
  return sum;
}

std::vector<double> GuidedSearch::covariances(std::size_t variant,
                                              const std::vector<std::size_t>& others) const {
  std::vector<double> column(others.size());
  for (std::size_t i = 0; i < others.size(); ++i)
    column[i] = std::exp(-separation(variant, others[i]) / correlation_length);
  return column;
}

// Learns which macros matter, so that no trials go on those that do not: each weight moves a step if that
// explains the times better.
void GuidedSearch::fit_weights(const std::vector<Observation>& observed) {
  std::vector<std::size_t> points(observed.size());
  std::ranges::transform(observed, points.begin(), &Observation::variant);
  const auto plausibility = [&] {
    Posterior posterior(points.size());
    for (std::size_t i = 0; i < points.size(); ++i)
      posterior.observe(i, observed[i].log_seconds, covariances(points[i], points));
    double log_prior = 0;
    for (const double weight : weights_)
      log_prior -= std::pow(std::log(weight) / weight_log_deviation, 2) / 2;
    return posterior.log_likelihood() + log_prior;
  };
  double best = plausibility();
  for (double& weight : weights_) {
    for (const double step : {1 / weight_step, weight_step}) {
      weight *= step;
      if (const double tried = plausibility(); tried > best) {
        best = tried;
        break;
      }
      weight /= step;
    }
  }
}

bool GuidedSearch::are_neighbours(std::size_t a, std::size_t b) const {
  int changed = 0;
  for (std::size_t macro = 0; macro < is_ordered_.size() && changed < 2; ++macro)
    changed += places_[a][macro] != places_[b][macro] ? 1 : 0;
  return changed < 2;
}

// The fastest first, with a mean of 0 and a variance of 1.
std::vector<GuidedSearch::Observation> GuidedSearch::scaled_observations() const {
  std::vector<Observation> all = observations_;
  std::ranges::stable_sort(all, {}, &Observation::log_seconds);
  // The better half of what fits, and an even sample of the rest.
  std::vector<Observation> kept;
  const std::size_t stride = 2 * all.size() / most_observations + 1;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (all.size() <= most_observations || i < most_observations / 2 || i % stride == 0)
      kept.push_back(all[i]);
  }
  const auto count = static_cast<double>(kept.size());
  double mean = 0;
  for (Observation& one : kept) {
    one.log_seconds = std::isinf(one.log_seconds)
                          ? largest_log_slowness
                          : std::min(one.log_seconds - all[0].log_seconds, largest_log_slowness);
    mean += one.log_seconds / count;
  }
  double variance = 1e-6;
  for (const Observation& one : kept) variance += std::pow(one.log_seconds - mean, 2) / count;
  for (Observation& one : kept) one.log_seconds = (one.log_seconds - mean) / std::sqrt(variance);
  return kept;
}

std::vector<std::size_t> GuidedSearch::shortlist(const std::vector<Observation>& best_first) {
  const auto end_of_leaders = best_first.begin() + std::min(leaders, best_first.size());
  std::vector<std::size_t> listed;
  std::vector<std::size_t> others;
  for (std::size_t variant = 0; variant < states_.size(); ++variant) {
    if (states_[variant] != State::open) continue;
    const bool is_near = std::any_of(best_first.begin(), end_of_leaders, [&](const Observation& one) {
      return are_neighbours(one.variant, variant);
    });
    (is_near ? listed : others).push_back(variant);
  }
  std::ranges::sample(others, std::back_inserter(listed), random_candidates, random_);
  std::ranges::shuffle(listed, random_);
  return listed;
}

std::vector<std::size_t> GuidedSearch::propose(std::size_t count) {
  const std::vector<Observation> observed = scaled_observations();
  fit_weights(observed);
  // The points are the candidates, then the observed variants, then the pending ones.
  std::vector<std::size_t> points = shortlist(observed);
  const std::size_t candidates = points.size();
  for (const Observation& one : observed) points.push_back(one.variant);
  for (std::size_t variant = 0; variant < states_.size(); ++variant) {
    if (states_[variant] == State::pending) points.push_back(variant);
  }

  Posterior posterior(points.size());
  const auto observe = [&](std::size_t point, double value) {
    posterior.observe(point, value, covariances(points[point], points));
  };
  // A variant that waits to be measured is believed to be as predicted, which spreads a batch out.
  for (std::size_t point = candidates; point < points.size(); ++point) {
    const std::size_t index = point - candidates;
    observe(point, index < observed.size() ? observed[index].log_seconds : posterior.mean(point));
  }
  std::vector<std::size_t> proposed;
  while (proposed.size() < std::min(count, candidates)) {
    std::size_t best = candidates;
    for (std::size_t point = 0; point < candidates; ++point) {
      if (states_[points[point]] != State::open) continue;
      if (best == candidates || posterior.lower_bound(point) < posterior.lower_bound(best)) best = point;
    }
    reserve(proposed.emplace_back(points[best]));
    observe(best, posterior.mean(best));
  }
  return proposed;
}

}  // namespace kiln::tune
