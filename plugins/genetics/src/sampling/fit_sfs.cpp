#include <algorithm>
#include <cmath>
#include <kiln/error.hpp>
#include <kiln/sizes.hpp>
#include <numeric>

#include "formats/number_table.hpp"
#include "sampling/chains.hpp"
#include "sampling/sampling.hpp"

namespace kiln::genetics {
namespace fit_sfs {
namespace {

using Grid = ::genetics::SelectionGrid;

/// Adds the entry for n - k copies to that for k, and drops it. `entries` run from 1 to n - 1 copies.
void fold(std::vector<double>& entries) {
  for (std::size_t i = 0; i < entries.size() / 2; ++i) entries[i] += entries[entries.size() - 1 - i];
  entries.resize((entries.size() + 1) / 2);
}

/// All that the likelihood needs to know of the spectrum, at each point of the grid.
class Profile {
 public:
  Profile(Context& context, std::vector<double> observed, bool is_folded) {
    const std::int64_t entries = std::ssize(observed);
    const Buffer table = context.allocate(Grid::points * entries * sizeof(double));
    context.launch("sfs_table",
                   {{"table", table}, {"haplotypes", entries + 1}, {"count", Grid::points * entries}});
    if (is_folded) fold(observed);
    sites_ = std::reduce(observed.begin(), observed.end());
    classes_ = std::ssize(observed);
    for (int point = 0; point < Grid::points; ++point) {
      std::vector<double> expected = context.download<double>(table.as<double>() + point * entries, entries);
      if (is_folded) fold(expected);
      const double total = std::reduce(expected.begin(), expected.end());
      double shape = 0;
      for (std::size_t i = 0; i < observed.size(); ++i) {
        if (observed[i] > 0) shape += observed[i] * std::log(expected[i] / total * sites_ / observed[i]);
      }
      log_totals_.push_back(std::log(total));
      shapes_.push_back(shape);
    }
  }

  /// As kernels/sampling/sfs_chains.cu takes it.
  [[nodiscard]] std::vector<double> data() const {
    std::vector<double> values = {sites_};
    values.insert(values.end(), shapes_.begin(), shapes_.end());
    return values;
  }

  /// The chains start around the best fit, further apart than the posterior is wide.
  [[nodiscard]] std::vector<Unknown> unknowns() const {
    const auto best = std::max_element(shapes_.begin() + 1, shapes_.end() - 1);
    const auto plausible = std::ranges::count_if(shapes_, [&](double shape) { return shape > *best - 2; });
    const double place = static_cast<double>(best - shapes_.begin() - 1) * Grid::step - Grid::limit;
    return {{std::log(sites_), 3 / std::sqrt(sites_), -HUGE_VAL, HUGE_VAL},
            {place, static_cast<double>(plausible) * Grid::step, -Grid::limit, Grid::limit}};
  }

  /// Turns the chains' coordinates into theta and gamma.
  void convert(Trace& trace) const {
    for (std::size_t i = 0; i < trace.values.size(); i += 2) {
      const double place = 1 + (trace.values[i + 1] + Grid::limit) / Grid::step;
      const auto cell = static_cast<std::size_t>(place);
      const double log_total = std::lerp(log_totals_[cell], log_totals_[cell + 1], place - std::floor(place));
      trace.values[i] = std::exp(trace.values[i] - log_total);
      trace.values[i + 1] = std::sinh(trace.values[i + 1]);
    }
  }

  void report(Context& context) const {
    const double best = std::ranges::max(shapes_);
    context.report("sites", sites_);
    context.report("deviance", -2 * best);
    context.report("degrees_of_freedom", classes_ - 2);
    context.warn(
        "this fit takes sites as independent and the population's size as constant: linkage makes its "
        "intervals too narrow, and a change of size biases gamma");
    if (std::max(shapes_.front(), shapes_.back()) > best - 2) {
      context.warn(
          "the spectrum does not bound gamma, so its interval reflects the prior, which ends at -500 and "
          "500");
    }
  }

 private:
  double sites_;
  std::int64_t classes_;
  std::vector<double> log_totals_;  ///< Of the expected sites for theta = 1.
  std::vector<double> shapes_;      ///< The multinomial log-likelihood, less that of a perfect fit.
};

/// The entries for 1 to n - 1 copies.
std::vector<double> segregating(const std::vector<double>& spectrum, const std::string& name) {
  std::vector<double> entries(spectrum.begin() + 1, spectrum.end() - 1);
  if (!std::ranges::all_of(entries, [](double count) { return count >= 0 && std::isfinite(count); })) {
    refuse("{} has a count that is negative or not finite", name);
  }
  if (std::reduce(entries.begin(), entries.end()) < 1) refuse("{} has no segregating site to fit", name);
  return entries;
}

/// One row or column of counts, which may follow a column of the copies from 0.
std::vector<double> read_spectrum(const std::filesystem::path& path) {
  const formats::NumberTable table = formats::read_number_table(path);
  if (table.rows == 1 || table.columns == 1) return table.values;
  std::vector<double> counts;
  for (std::int64_t row = 0; row < table.rows; ++row) {
    if (table.columns != 2 || table.values[2 * row] != static_cast<double>(row)) {
      refuse(
          "{}: expected one row or column of counts, or two columns of which the first runs 0, 1, 2 and so "
          "on; "
          "write a decimal point, not a decimal comma",
          path.string());
    }
    counts.push_back(table.values[2 * row + 1]);
  }
  return counts;
}

std::vector<double> counts_in(const ArrayView& array) {
  if (array.dtype == DType::float64) return {array.as<double>(), array.as<double>() + array.elements()};
  return {array.as<std::int64_t>(), array.as<std::int64_t>() + array.elements()};
}

}  // namespace
}  // namespace fit_sfs

Plan plan_fit_sfs(Step& step) {
  const std::optional<std::filesystem::path> file = step.optional_path("spectrum_table");
  if (file.has_value() == step.has_input("spectrum")) {
    step.refuse_param(
        "spectrum_table",
        "the step needs either the input 'spectrum' or the file 'spectrum_table', and not both");
  }
  const std::string name = file ? file->string() : "the spectrum";
  const std::vector<double> given = file ? fit_sfs::read_spectrum(*file) : std::vector<double>();
  const std::int64_t haplotypes = (file ? std::ssize(given) : step.input("spectrum").elements()) - 1;
  if (haplotypes < 4)
    refuse("{} has {} counts; expected those for 0 to n copies, with n at least 4", name, haplotypes + 1);
  if (file) fit_sfs::segregating(given, name);  // Refuses now what the run would.
  step.use("sfs_table");
  const MetropolisChains chains(step, "sfs_chains", {"theta", "gamma"});

  Plan plan;
  plan.outputs["trace"] = chains.trace_spec();
  plan.scratch_bytes = [=](int, std::int64_t) {
    return chains.scratch_bytes() + buffer_bytes<double>(fit_sfs::Grid::points * (haplotypes + 1));
  };
  plan.start =
      for_each_slab([=, is_folded = step.param("folded").as_bool()](Context& context, const Slab& slab) {
        const std::vector<double> spectrum = file ? given : fit_sfs::counts_in(slab.input("spectrum"));
        const fit_sfs::Profile profile(context, fit_sfs::segregating(spectrum, name), is_folded);
        const Buffer data = context.upload(profile.data());
        const ArrayView& output = slab.output("trace");
        Trace trace =
            chains.run(context, profile.unknowns(), data.data(), std::ssize(profile.data()), output);
        profile.convert(trace);
        context.upload(output.data, trace.values.data(), output.bytes());
        profile.report(context);
        publish_trace(context, trace, chains.files());
      });
  return plan;
}

}  // namespace kiln::genetics
