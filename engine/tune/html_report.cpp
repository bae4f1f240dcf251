#include <algorithm>
#include <cmath>

#include "core/figures.hpp"
#include "core/named.hpp"
#include "jit/macros.hpp"
#include "kiln/error.hpp"
#include "pipeline/page/html.hpp"
#include "tune/reports.hpp"
#include "tune/statistics.hpp"

namespace kiln::tune {
namespace {

constexpr std::string_view style = R"(
:root { --dot: #5b7fa6; --win: #d9480f; --usual: #2b8a3e }
@media (prefers-color-scheme: dark) { :root { --dot: #86a9cf; --win: #ff8a50; --usual: #69db7c } }
.plots { display: flex; flex-wrap: wrap; gap: 8px 24px; margin: 1em 0 }
svg { width: 390px; max-width: 100% }
svg text { font-size: 11px; fill: var(--ink); text-anchor: middle }
svg .title { font-size: 13px; font-weight: 600 }
svg .time { text-anchor: end }
line { stroke: var(--faint) }
polyline { fill: none; stroke: var(--ink) }
circle { fill: var(--dot); opacity: .6 }
.winner { color: var(--win); fill: var(--win); opacity: 1 }
.default { color: var(--usual); fill: var(--usual); opacity: 1 }
td:nth-child(-n+7) { white-space: nowrap }
)";

double log_time(const Trial& trial) { return std::log10(std::max(median(trial.seconds), 1e-9)); }

/// Times on a logarithmic axis, over positions from 0 to 1.
class Plot {
 public:
  Plot(const std::string& title, const std::vector<const Trial*>& trials) {
    const auto [fastest, slowest] =
        std::ranges::minmax(trials, {}, [](const Trial* trial) { return log_time(*trial); });
    const double padding = 0.06 * (log_time(*slowest) - log_time(*fastest)) + 0.005;
    low_ = log_time(*fastest) - padding;
    high_ = log_time(*slowest) + padding;
    body_ = fmt::format(R"(<title>{0}</title><text class="title" x="{1}" y="14">{0}</text>)", escaped(title),
                        x(0.5));
    for (int tick = 0; tick <= 4; ++tick) {
      const double level = low_ + (high_ - low_) * tick / 4;
      body_ += fmt::format(R"(<line x1="{0}" x2="{1}" y1="{2:.1f}" y2="{2:.1f}"/>)"
                           R"(<text class="time" x="{3}" y="{2:.1f}" dy="4">{4}</text>)",
                           x(0), x(1), y(level), x(0) - 6, format_seconds(std::pow(10, level)));
    }
  }

  void label(double position, const std::string& text) {
    body_ += fmt::format(R"(<text x="{:.1f}" y="232">{}</text>)", x(position), escaped(text));
  }

  void dot(double position, const Trial& trial) {
    const bool is_marked = trial.is_winner || trial.is_default;
    (is_marked ? foreground_ : body_) +=
        fmt::format(R"(<circle class="{}" cx="{:.1f}" cy="{:.1f}" r="{}"><title>{}: {}</title></circle>)",
                    trial.is_winner    ? "winner"
                    : trial.is_default ? "default"
                                       : "",
                    x(position), y(log_time(trial)), is_marked ? 5 : 3,
                    escaped(describe_macros(trial.macros)), format_seconds(median(trial.seconds)));
  }

  void extend_line(double position, double level) {
    line_ += fmt::format("{:.1f},{:.1f} ", x(position), y(level));
  }

  [[nodiscard]] std::string svg() const {
    return fmt::format(R"(<svg viewBox="0 0 390 240" role="img">{}<polyline points="{}"/>{}</svg>)"
                       "\n",
                       body_, line_, foreground_);
  }

 private:
  static double x(double position) { return 60 + 322 * position; }
  [[nodiscard]] double y(double level) const { return 214 - 188 * (level - low_) / (high_ - low_); }

  double low_;
  double high_;
  std::string body_;
  std::string line_;
  std::string foreground_;
};

// Nothing for a macro with one value.
std::string macro_plot(const std::string& macro, std::vector<const Trial*> trials) {
  std::erase_if(trials, [&](const Trial* trial) { return find(trial->macros, macro) == nullptr; });
  Value::List values;
  for (const Trial* trial : trials) {
    if (!contains(values, *find(trial->macros, macro))) values.push_back(*find(trial->macros, macro));
  }
  if (values.size() < 2) return "";
  std::ranges::sort(values, {}, [](const Value& value) {
    return std::pair(value.is_number() ? value.as_number() : 0, value.to_string());
  });

  Plot plot(macro, trials);
  const double width = 1 / static_cast<double>(values.size());
  const std::size_t label_step = values.size() / 12 + 1;
  for (std::size_t column = 0; column < values.size(); ++column) {
    const double middle = (static_cast<double>(column) + 0.5) * width;
    if (column % label_step == 0) plot.label(middle, values[column].to_string());
    int count = 0;
    for (const Trial* trial : trials) {
      if (*find(trial->macros, macro) != values[column]) continue;
      if (count == 0) plot.extend_line(middle, log_time(*trial));
      // Steps of the golden ratio scatter the dots evenly, starting with the fastest in the middle.
      plot.dot(middle + 0.5 * width * (std::fmod(0.5 + 0.618034 * count++, 1) - 0.5), *trial);
    }
  }
  return plot.svg();
}

// An error of zero has a column of its own, left of the decades.
std::string error_plot(std::vector<const Trial*> trials) {
  const auto error_of = [](const Trial* trial) { return trial->check.error.value_or(0); };
  std::ranges::stable_sort(trials, {}, error_of);
  const auto inexact = std::ranges::find_if(trials, [&](const Trial* trial) { return error_of(trial) > 0; });
  const int first =
      inexact == trials.end() ? -8 : static_cast<int>(std::floor(std::log10(error_of(*inexact))));
  const int last =
      inexact == trials.end() ? -6 : static_cast<int>(std::floor(std::log10(error_of(trials.back())))) + 1;
  const auto position_of = [&](double decade) { return 0.2 + 0.75 * (decade - first) / (last - first); };

  Plot plot("Time against relative error", trials);
  plot.label(0.05, "0");
  for (int decade = first; decade <= last; decade += (last - first) / 7 + 1)
    plot.label(position_of(decade), fmt::format("1e{}", decade));
  double fastest = INFINITY;
  for (const Trial* trial : trials) {
    const double position = error_of(trial) > 0 ? position_of(std::log10(error_of(trial))) : 0.05;
    plot.dot(position, *trial);
    if (std::isfinite(fastest)) plot.extend_line(position, fastest);
    fastest = std::min(fastest, log_time(*trial));
    plot.extend_line(position, fastest);
  }
  return plot.svg();
}

std::string plots_of(const Sweep& sweep) {
  std::vector<const Trial*> timed;
  std::vector<std::string> macros;
  for (const Trial& trial : sweep.trials) {
    if (!trial.check.is_correct()) continue;
    timed.push_back(&trial);
    for (const auto& [name, value] : trial.macros) {
      if (!contains(macros, name)) macros.push_back(name);
    }
  }
  if (timed.empty()) return "";
  std::string plots = error_plot(timed);
  for (const std::string& macro : macros) plots += macro_plot(macro, timed);
  return R"(<div class="plots">)" + plots + "</div>\n";
}

std::string table_of(const Sweep& sweep) {
  std::string rows;
  for (const auto& row : ranked_table(sweep)) {
    const std::string_view tag = rows.empty() ? "th" : "td";
    rows += "<tr>";
    for (const std::string& cell : row) rows += fmt::format("<{0}>{1}</{0}>", tag, escaped(cell));
    rows += "</tr>\n";
  }
  return R"(<div class="table"><table>)" + rows + "</table></div>\n";
}

}  // namespace

std::string to_html(const Results& results) {
  std::string body = fmt::format(R"(<p>{}; {}</p>
<p>Each dot is a correct variant, and lower is faster. Lines follow the fastest for each value of a macro, and
within each error. The <b class="winner">winner</b> and the <b class="default">default</b> are marked; point at a dot
for its macros.</p>
)",
                                 escaped(results.device), escaped(results.compiler));
  for (const Sweep& sweep : results.sweeps) {
    body += fmt::format("<h2>Step {}, job {}</h2>\n", escaped(sweep.step), escaped(sweep.job));
    for (const std::string& line : summary_of(sweep)) body += "<p>" + escaped(line) + "</p>\n";
    body += plots_of(sweep) + table_of(sweep);
  }
  return html_page("Tuning " + std::filesystem::path(results.pipeline).filename().string(), style, body);
}

}  // namespace kiln::tune
