#include "iterative/history.hpp"

#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "formats/line_plot.hpp"
#include "formats/staging.hpp"

namespace kiln::tomo {

void History::record(std::int64_t row, Notes notes, std::vector<double> squares) {
  rows_[row] = {notes, std::move(squares)};
}

State History::save() const {
  std::vector<std::int64_t> rows;
  std::vector<Notes> notes;
  std::vector<double> squares;
  for (const auto& [row, entry] : rows_) {
    rows.push_back(row);
    notes.push_back(entry.notes);
    squares.insert(squares.end(), entry.squares.begin(), entry.squares.end());
  }
  State state;
  state.put("rows", rows);
  state.put("notes", notes);
  state.put("squares", squares);
  return state;
}

void History::restore(const State& state) {
  const auto rows = state.get_vector<std::int64_t>("rows");
  const auto notes = state.get_vector<Notes>("notes");
  const auto squares = state.get_vector<double>("squares");
  for (std::int64_t i = 0; i < std::ssize(rows); ++i) {
    const std::int64_t length = std::ssize(squares) / std::ssize(rows);
    record(rows[i], notes.at(i), {squares.begin() + i * length, squares.begin() + (i + 1) * length});
  }
}

std::vector<double> History::relative_residuals() const {
  std::vector<double> sums;
  for (const auto& [row, entry] : rows_) {
    sums.resize(entry.squares.size());
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += entry.squares[i];
  }
  std::vector<double> residuals;
  for (std::size_t i = 1; i < sums.size(); ++i)
    residuals.push_back(std::sqrt(sums[i] / (sums[0] > 0 ? sums[0] : 1)));
  return residuals;
}

void History::publish(Context& context, std::string_view algorithm,
                      const std::optional<std::filesystem::path>& plot) const {
  std::int64_t repaired = 0;
  std::int64_t widened = 0;
  for (const auto& [row, entry] : rows_) {
    repaired += entry.notes.repaired_samples;
    widened += entry.notes.margin > 0 ? 1 : 0;
  }
  const std::vector<double> residuals = relative_residuals();
  if (!residuals.empty()) context.report("residual", residuals.back());
  context.report("residuals", Value::List(residuals.begin(), residuals.end()));
  context.report("slices_with_margin", widened);
  context.report("non_finite_samples", repaired);
  if (repaired > 0) {
    context.warn(fmt::format(
        "sinogram samples that are not finite were interpolated from their neighbours: {}", repaired));
  }
  if (!plot) return;

  formats::Series curve;
  for (const double residual : residuals)
    curve.points.push_back({static_cast<double>(curve.points.size()), std::log10(residual)});
  formats::write_line_plot(
      formats::stage(context, *plot),
      {fmt::format("Convergence of {}", algorithm), "iteration", "log10 relative residual", {curve}});
}

}  // namespace kiln::tomo
