#include "sampling/trace.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "formats/line_plot.hpp"
#include "formats/staging.hpp"
#include "formats/table_writer.hpp"

namespace kiln::genetics {
namespace {

/// The diagnostics of Gelman et al., Bayesian Data Analysis (3rd edition), sections 11.4 and 11.5, with
/// autocorrelations from covariances and summed by Geyer's initial monotone sequence.
class HalfChains {
 public:
  HalfChains(const Trace& trace, std::size_t parameter)
      : length_(trace.draws() / 2), count_(2 * trace.chains), centred_(length_ * count_) {
    std::vector<double> means(count_);
    for (std::int64_t draw = 0; draw < length_; ++draw) {
      for (std::int64_t half = 0; half < count_; ++half) {
        // Measured from one draw, so that a chain that never moved has no variance from rounding.
        const double value =
            trace.at(draw + half % 2 * length_, half / 2, parameter) - trace.at(0, 0, parameter);
        centred_[draw * count_ + half] = value;
        means[half] += value / static_cast<double>(length_);
      }
    }
    for (std::size_t i = 0; i < centred_.size(); ++i) centred_[i] -= means[i % count_];
    const double mean = std::reduce(means.begin(), means.end()) / static_cast<double>(count_);
    pooled_ = autocovariance(0);
    within_ = pooled_ * static_cast<double>(length_) / static_cast<double>(length_ - 1);
    for (const double own : means) pooled_ += std::pow(own - mean, 2) / static_cast<double>(count_ - 1);
  }

  [[nodiscard]] double r_hat() const { return std::sqrt(pooled_ / within_); }

  [[nodiscard]] double effective_size(const Context& context) const {
    const auto correlation = [&](std::int64_t lag) {
      return lag == 0 ? 1 : 1 - (within_ - autocovariance(lag)) / pooled_;
    };
    double time = -1;
    double pair = HUGE_VAL;
    for (std::int64_t lag = 0; lag + 1 < length_; lag += 2) {
      pair = std::min(correlation(lag) + correlation(lag + 1), pair);
      if (!(pair > 0)) break;
      time += 2 * pair;
      context.check_cancelled();
    }
    return pooled_ > 0 ? static_cast<double>(centred_.size()) / std::max(time, 1.0) : std::nan("");
  }

 private:
  [[nodiscard]] double autocovariance(std::int64_t lag) const {
    return std::transform_reduce(centred_.begin() + lag * count_, centred_.end(), centred_.begin(), 0.0) /
           static_cast<double>(centred_.size());
  }

  std::int64_t length_;
  std::int64_t count_;
  std::vector<double> centred_;  ///< (draw, half).
  double within_;
  double pooled_;
};

Value::Map summarise(const Context& context, const Trace& trace, std::size_t parameter) {
  std::vector<double> values;
  for (std::size_t i = parameter; i < trace.values.size(); i += trace.names.size())
    values.push_back(trace.values[i]);
  const auto count = static_cast<double>(values.size());
  const double mean = std::reduce(values.begin(), values.end()) / count;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  const auto quantile = [&](double share) {
    const auto place = values.begin() + std::llround(share * (count - 1));
    std::ranges::nth_element(values, place);
    return *place;
  };
  const HalfChains halves(trace, parameter);
  return {{"mean", mean},
          {"sd", std::sqrt(squares / (count - 1))},
          {"lower_95", quantile(0.025)},
          {"median", quantile(0.5)},
          {"upper_95", quantile(0.975)},
          {"r_hat", halves.r_hat()},
          {"ess", halves.effective_size(context)}};
}

void write_summaries(const formats::Destination& destination, const Value::Map& summaries) {
  std::vector<std::string> columns = {"parameter"};
  for (const auto& entry : summaries.front().second.as_map()) columns.push_back(entry.first);
  formats::TableWriter table(destination, columns);
  for (const auto& [name, summary] : summaries) {
    std::vector<formats::Cell> row = {name};
    for (const auto& entry : summary.as_map()) row.emplace_back(entry.second.as_number());
    table.write(row);
  }
  table.close();
}

void write_draws(const formats::Destination& destination, const Trace& trace) {
  std::vector<std::string> columns = {"chain", "draw"};
  columns.insert(columns.end(), trace.names.begin(), trace.names.end());
  formats::TableWriter table(destination, columns);
  for (std::int64_t chain = 0; chain < trace.chains; ++chain) {
    for (std::int64_t draw = 0; draw < trace.draws(); ++draw) {
      std::vector<formats::Cell> row = {chain + 1, draw + 1};
      for (std::size_t i = 0; i < trace.names.size(); ++i) row.emplace_back(trace.at(draw, chain, i));
      table.write(row);
    }
  }
  table.close();
}

void plot_draws(const formats::Destination& destination, const Trace& trace) {
  constexpr std::int64_t most_chains = 4;
  constexpr std::int64_t most_points = 1000;
  std::vector<formats::LinePlot> plots;
  for (std::size_t i = 0; i < trace.names.size(); ++i) {
    plots.push_back({"Trace of " + trace.names[i], "draw", trace.names[i], {}});
    for (std::int64_t chain = 0; chain < std::min(trace.chains, most_chains); ++chain) {
      formats::Series& series = plots.back().series.emplace_back();
      series.name = fmt::format("chain {}", chain + 1);
      for (std::int64_t draw = 0; draw < trace.draws(); draw += ceil_div(trace.draws(), most_points)) {
        series.points.push_back({static_cast<double>(draw + 1), trace.at(draw, chain, i)});
      }
    }
  }
  formats::write_line_plots(destination, plots);
}

}  // namespace

void publish_trace(Context& context, const Trace& trace, const TraceFiles& files) {
  Value::Map summaries;
  for (std::size_t i = 0; i < trace.names.size(); ++i) {
    const Value summary = summarise(context, trace, i);
    const double r_hat = member(summary, "r_hat").as_number();
    const double ess = member(summary, "ess").as_number();
    if (!(r_hat <= 1.05 && ess >= 100)) {
      context.warn(fmt::format(
          "the chains have not converged for '{}': R-hat is {:.3f} and should be at most 1.05, "
          "and the effective sample size is {:.0f} and should be at least 100; raise 'iterations'",
          trace.names[i], r_hat, ess));
    }
    summaries.emplace_back(trace.names[i], summary);
  }
  context.report("parameters", summaries);
  if (files.summary) write_summaries(formats::stage(context, *files.summary), summaries);
  if (files.draws) write_draws(formats::stage(context, *files.draws), trace);
  if (files.plot) plot_draws(formats::stage(context, *files.plot), trace);
}

}  // namespace kiln::genetics
