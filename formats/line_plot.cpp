#include "formats/line_plot.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "formats/canvas.hpp"

namespace kiln::formats {
namespace plotting {
namespace {

constexpr int width = 1100;
constexpr int height = 520;
constexpr int left = 170;
constexpr int right = width - 60;
constexpr Canvas::Colour ink = {40, 40, 40};
constexpr Canvas::Colour faint = {228, 228, 228};
/// Okabe and Ito's colours, which the colour-blind tell apart.
constexpr std::array<Canvas::Colour, 6> palette = {
    {{0, 114, 178}, {213, 94, 0}, {0, 158, 115}, {204, 121, 167}, {230, 159, 0}, {86, 180, 233}}};

bool is_drawn(const PlotPoint& point) { return std::abs(point.x) < 1e300 && std::abs(point.y) < 1e300; }
int width_of(std::string_view text) { return static_cast<int>(text.size()) * Canvas::letter_width; }

/// An axis from one round number to another.
class Scale {
 public:
  Scale(const LinePlot& plot, double PlotPoint::*coordinate, int first_pixel, int last_pixel)
      : first_pixel_(first_pixel), last_pixel_(last_pixel) {
    double low = HUGE_VAL;
    double high = -HUGE_VAL;
    for (const Series& series : plot.series) {
      for (const PlotPoint& point : series.points) {
        if (!is_drawn(point)) continue;
        low = std::min(low, point.*coordinate);
        high = std::max(high, point.*coordinate);
      }
    }
    if (low > high) low = high = 0;
    if (high - low <= std::max(1e-5 * std::abs(high), 1e-290)) {
      const double room = std::abs(high) > 1e-280 ? std::abs(high) / 1000 : 1;
      low -= room;
      high += room;
    }
    const double least_step = (high - low) / 7;
    step_ = std::pow(10, std::floor(std::log10(least_step)));
    step_ *= least_step > 5 * step_ ? 10 : least_step > 2 * step_ ? 5 : 2;
    first_tick_ = std::floor(low / step_);
    steps = static_cast<int>(std::ceil(high / step_) - first_tick_);
  }

  [[nodiscard]] double pixel(double value) const {
    return first_pixel_ + (value / step_ - first_tick_) / steps * (last_pixel_ - first_pixel_);
  }
  [[nodiscard]] int tick_pixel(int tick) const {
    return first_pixel_ + tick * (last_pixel_ - first_pixel_) / steps;
  }
  [[nodiscard]] std::string tick_label(int tick) const {
    return fmt::format("{:.7g}", (first_tick_ + tick) * step_);
  }

  int steps;

 private:
  int first_pixel_;
  int last_pixel_;
  double step_;
  double first_tick_;  ///< In steps from zero.
};

void draw_series(Canvas& canvas, const Series& series, const Scale& x, const Scale& y,
                 const Canvas::Colour& colour) {
  constexpr std::size_t most_marked = 50;
  const PlotPoint* previous = nullptr;
  for (const PlotPoint& point : series.points) {
    const PlotPoint from = previous != nullptr ? *previous : point;
    previous = is_drawn(point) ? &point : nullptr;
    if (previous == nullptr) continue;
    const double across = x.pixel(point.x);
    const double down = y.pixel(point.y);
    canvas.line(x.pixel(from.x), y.pixel(from.y), across, down, 2, colour);
    if (series.points.size() <= most_marked) canvas.line(across, down, across, down, 7, colour);
  }
}

void draw(Canvas& canvas, const LinePlot& plot, int origin) {
  const int top = origin + 76;
  const int bottom = origin + height - 74;
  const Scale x(plot, &PlotPoint::x, left, right);
  const Scale y(plot, &PlotPoint::y, bottom, top);
  for (int tick = 0; tick <= x.steps; ++tick) {
    canvas.line(x.tick_pixel(tick), top, x.tick_pixel(tick), bottom, 1, faint);
    canvas.text(x.tick_pixel(tick) - width_of(x.tick_label(tick)) / 2, bottom + 12, x.tick_label(tick), ink);
  }
  for (int tick = 0; tick <= y.steps; ++tick) {
    canvas.line(left, y.tick_pixel(tick), right, y.tick_pixel(tick), 1, faint);
    canvas.text(left - 10 - width_of(y.tick_label(tick)), y.tick_pixel(tick) - Canvas::letter_height / 2,
                y.tick_label(tick), ink);
  }
  canvas.line(left, top, left, bottom, 1, ink);
  canvas.line(left, bottom, right, bottom, 1, ink);
  canvas.text((left + right - width_of(plot.title)) / 2, origin + 16, plot.title, ink);
  canvas.text((left + right - width_of(plot.x_label)) / 2, bottom + 42, plot.x_label, ink);
  canvas.text(12, (top + bottom + width_of(plot.y_label)) / 2, plot.y_label, ink, /*is_turned=*/true);

  int legend = left;
  for (std::size_t i = 0; i < plot.series.size(); ++i) {
    const Series& series = plot.series[i];
    const Canvas::Colour& colour = palette[i % palette.size()];
    draw_series(canvas, series, x, y, colour);
    if (series.name.empty() || legend > right) continue;
    canvas.line(legend, top - 20, legend + 20, top - 20, 4, colour);
    canvas.text(legend + 30, top - 28, series.name, ink);
    legend += 60 + width_of(series.name);
  }
}

}  // namespace
}  // namespace plotting

void write_line_plots(const Destination& destination, const std::vector<LinePlot>& plots) {
  const auto count = static_cast<int>(plots.size());
  Canvas canvas(plotting::width, std::max(count, 1) * plotting::height);
  for (int i = 0; i < count; ++i) plotting::draw(canvas, plots[i], i * plotting::height);
  canvas.write_png(destination);
}

}  // namespace kiln::formats
