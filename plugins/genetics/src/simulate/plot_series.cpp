// genetics.plot_series.
#include <algorithm>
#include <cmath>
#include <kiln/error.hpp>
#include <kiln/text.hpp>

#include "formats/line_plot.hpp"
#include "formats/staging.hpp"
#include "simulate/records.hpp"
#include "simulate/simulate.hpp"

namespace kiln::genetics {
namespace simulate {
namespace {

/// Welford's running mean and variance.
struct Spread {
  double count = 0;
  double mean = 0;
  double squares = 0;

  void add(double value) {
    const double deviation = value - mean;
    mean += deviation / ++count;
    squares += deviation * (value - mean);
  }
  [[nodiscard]] double sd() const { return std::sqrt(squares / (count - 1)); }
};

class SeriesPlotter : public Task {
 public:
  SeriesPlotter(Context& context, std::filesystem::path path, std::vector<std::string> names,
                std::vector<std::string> chosen, std::size_t width)
      : context_(context),
        path_(std::move(path)),
        names_(std::move(names)),
        chosen_(std::move(chosen)),
        width_(width) {}

  void run(const Slab& slab) override {
    const ArrayView& series = slab.input("series");
    spreads_.resize(series.shape[1] * width_);
    for (std::int64_t i = 0; i < series.elements(); ++i)
      spreads_[i % spreads_.size()].add(series.as<double>()[i]);
  }

  State save(const Slab& /*whole_ports*/) override {
    State state;
    state.put("spreads", spreads_);
    return state;
  }

  void restore(const State& state, const Slab& /*whole_ports*/) override {
    spreads_ = state.get_vector<Spread>("spreads");
  }

  void finish(const Slab& /*whole_ports*/) override {
    std::vector<formats::LinePlot> plots(chosen_.size());
    std::ranges::transform(chosen_, plots.begin(), [&](const std::string& name) { return plot_of(name); });
    formats::write_line_plots(formats::stage(context_, path_), plots);
  }

 private:
  [[nodiscard]] std::size_t column_of(const std::string& name) const {
    return std::ranges::find(names_, name) - names_.begin();
  }

  [[nodiscard]] formats::Series line(const std::string& name, std::string label, double deviations) const {
    formats::Series series{std::move(label)};
    for (std::size_t row = 0; row < spreads_.size(); row += width_) {
      const Spread& spread = spreads_[row + column_of(name)];
      series.points.push_back({spreads_[row + column_of("generation")].mean,
                               spread.mean + (deviations == 0 ? 0 : deviations * spread.sd())});
    }
    return series;
  }

  [[nodiscard]] formats::LinePlot plot_of(const std::string& name) const {
    if (spreads_.front().count == 1) return {name, "generation", name, {line(name, "", 0)}};
    return {fmt::format("{} over {} replicates", name, spreads_.front().count),
            "generation",
            name,
            {line(name, "mean", 0), line(name, "mean + sd", 1), line(name, "mean - sd", -1)}};
  }

  Context& context_;
  std::filesystem::path path_;
  std::vector<std::string> names_;
  std::vector<std::string> chosen_;
  std::size_t width_;
  std::vector<Spread> spreads_;  ///< (record, statistic).
};

}  // namespace
}  // namespace simulate

Plan plan_plot_series(Step& step) {
  const std::vector<std::string> names = simulate::statistics_in(step.input("series"));
  std::vector<std::string> chosen;
  for (const Value& name : step.param("statistics").as_list()) {
    if (std::ranges::count(names, chosen.emplace_back(name.as_string())) == 0) {
      step.refuse_param("statistics", fmt::format("the series has no '{}'; {}", chosen.back(),
                                                  suggest(chosen.back(), names)));
    }
  }
  if (chosen.empty()) step.refuse_param("statistics", "name at least one statistic");
  Plan plan;
  plan.splits.push_back({.axes = {{"series", 0}}});
  plan.sharing = Sharing::resumable;  // The running means round by the order of the replicates.
  plan.start = [=, path = step.path("path"),
                width = step.input("series").axes.back().size](Context& context) {
    return std::make_unique<simulate::SeriesPlotter>(context, path, names, chosen, width);
  };
  return plan;
}

}  // namespace kiln::genetics
