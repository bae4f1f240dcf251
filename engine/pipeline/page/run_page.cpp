#include "pipeline/page/run_page.hpp"

#include <algorithm>

#include "core/figures.hpp"
#include "core/files.hpp"
#include "core/system.hpp"
#include "jit/macros.hpp"
#include "kiln/text.hpp"
#include "pipeline/page/html.hpp"
#include "pipeline/page/pictures.hpp"

namespace kiln {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view run_style = R"(
h2 { margin: 1.4em 0 .4em; font-size: 19px }
small, .soft { color: var(--soft) }
dl { display: flex; flex-wrap: wrap; gap: 8px 32px; margin: 1em 0 }
dt { color: var(--soft); font-size: 13px }
dd { margin: 0; font-size: 17px }
ul { margin: 0; padding-left: 1.2em; overflow-wrap: anywhere }
.warnings { border-left: 4px solid #e8890c; background: #e8890c22; padding: .5em .8em .5em 1.8em }
.pictures { display: grid; grid-template-columns: repeat(auto-fill, minmax(230px, 1fr)); gap: 18px }
figure { margin: 0; font-size: 13px; overflow-wrap: anywhere }
img, svg { display: block; width: 100%; aspect-ratio: 1; object-fit: contain; background: #8881; margin-bottom: 4px }
.coarse { image-rendering: pixelated }
td small { display: inline-block }
.found { min-width: 15em }
path { fill: none; stroke: #5b8fc7; stroke-width: 1.5 }
table { width: 100% }
td { padding-top: 5px; padding-bottom: 5px; overflow-wrap: break-word }
.time { white-space: nowrap; text-align: right }
.bar { display: block; height: 10px; margin-top: 5px; min-width: 1px; background: #5b8fc7 }
.share { width: 14%; min-width: 60px }
summary { cursor: pointer }
pre { overflow-x: auto; font-size: 13px; background: #8881; padding: 1em }
)";

// A sweep of hundreds of values must still give a page that opens.
constexpr std::size_t most_picture_bytes = std::size_t{48} << 20;

std::string brief(const Value& value) {
  if (value.is_number() && !value.is_int()) return fmt::format("{:.7g}", value.as_number());
  if (value.is_list() && value.as_list().size() > 16) return fmt::format("{} values", value.as_list().size());
  return value.to_string();
}

std::string assignments(const Value::Map& values, std::string_view separator) {
  std::vector<std::string> parts;
  for (const auto& [name, value] : values) {
    if (!value.is_null()) parts.push_back(escaped(name + " = " + brief(value)));
  }
  return join(parts, separator);
}

std::string list_of(const std::vector<std::string>& texts, std::string_view kind) {
  std::string items;
  for (const std::string& text : texts) items += "<li>" + escaped(text) + "</li>\n";
  return texts.empty() ? "<p class=\"soft\">None.</p>\n"
                       : fmt::format("<ul class=\"{}\">\n{}</ul>\n", kind, items);
}

std::string totals(const Report& report) {
  std::vector<std::pair<std::string_view, std::string>> figures = {
      {"Device", report.device_name},
      {"Whole run", format_seconds(report.seconds)},
      {"Compiling", format_seconds(report.compile_seconds)},
      {"Kernels compiled, cached", fmt::format("{}, {}", report.cache_misses, report.cache_hits)},
      {"Device memory", format_bytes(report.peak_device_bytes)}};
  if (report.upload_seconds > 0) figures.emplace_back("Upload", format_seconds(report.upload_seconds));
  if (report.download_seconds > 0) figures.emplace_back("Download", format_seconds(report.download_seconds));
  std::string html = "<dl>";
  for (const auto& [name, figure] : figures)
    html += fmt::format("<div><dt>{}</dt><dd>{}</dd></div>", name, escaped(figure));
  html += "</dl>\n";
  if (report.resumed_items > 0)
    html += fmt::format("<p>{} items came from an earlier run, and are not in the times or previews.</p>\n",
                        report.resumed_items);
  return html;
}

class Gallery {
 public:
  void add(const StepReport& step) {
    for (const Preview& preview : step.previews) {
      const auto picture = has_room() ? draw(preview) : std::nullopt;
      if (!picture) continue;
      add_figure(picture->html, step.previews.size() > 1 ? step.id + "." + preview.port : step.id,
                 {preview.array, preview.plane, picture->scale});
    }
  }

  void add_if_picture(const fs::path& output) {
    std::error_code unreadable;
    const bool is_small = fs::file_size(output, unreadable) <= most_picture_bytes / 4;
    if (to_lower(output.extension().string()) != ".png" || !is_small || !has_room()) return;
    add_figure(png_element(read_file(output), output.filename()), output.filename(), {});
  }

  [[nodiscard]] std::string html() const {
    if (figures_.empty()) return "";
    return "<h2>Previews</h2>\n<div class=\"pictures\">\n" + figures_ + "</div>\n" +
           (has_room() ? "" : "<p class=\"soft\">The page has no room for more.</p>\n");
  }

 private:
  [[nodiscard]] bool has_room() const { return figures_.size() < most_picture_bytes; }

  void add_figure(const std::string& picture, const std::string& title,
                  const std::vector<std::string>& lines) {
    figures_ += fmt::format("<figure>{}<figcaption><b>{}</b>", picture, escaped(title));
    for (const std::string& line : lines)
      figures_ += line.empty() ? "" : "<br><small>" + escaped(line) + "</small>";
    figures_ += "</figcaption></figure>\n";
  }

  std::string figures_;
};

std::string variants(const StepReport& step) {
  std::vector<std::string> lines;
  lines.reserve(step.kernels.size());
  for (const KernelReport& kernel : step.kernels) {
    lines.push_back(fmt::format("<b>{}</b> {} <small>({}, {}; {} &times;, {})</small>", escaped(kernel.name),
                                escaped(describe_macros(kernel.macros)), escaped(kernel.origin),
                                escaped(kernel.accuracy), kernel.launches, format_seconds(kernel.seconds)));
  }
  return join(lines, "<br>");
}

std::string step_table(const Pipeline& pipeline, const Report& report) {
  double longest = 1e-9;
  for (const StepReport& step : report.steps) longest = std::max(longest, step.seconds);
  std::string rows =
      "<tr><th>Step</th><th class=\"time\">Time</th><th></th><th>Found</th><th>Kernels and "
      "variants</th></tr>\n";
  for (std::size_t i = 0; i < report.steps.size(); ++i) {
    const StepReport& step = report.steps[i];
    rows += fmt::format(
        R"(<tr><td><details><summary><b>{}</b> <small>{}</small></summary>{}</details></td><td class="time">{}</td>)"
        R"(<td class="share"><span class="bar" style="width: {:.1f}%"></span></td><td class="found">{}</td><td>{}</td></tr>)"
        "\n",
        escaped(step.id), escaped(step.op), assignments(pipeline.steps.at(i).params, "<br>"),
        format_seconds(step.seconds), 100 * step.seconds / longest, assignments(step.values, "<br>"),
        variants(step));
  }
  return "<h2>Steps</h2>\n<p class=\"soft\">Steps overlap, so their times may add up to more than the whole. "
         "Open one for its parameters.</p>\n<div class=\"table\"><table>" +
         rows + "</table></div>\n";
}

std::string pass_table(const Report& report) {
  if (report.passes.empty()) return "";
  std::string rows =
      "<tr><th>Steps</th><th>Kept for later</th><th>Items</th><th>In a slab</th><th>Devices</th><th "
      "class=\"time\">Time</th></tr>\n";
  for (const PassReport& pass : report.passes) {
    std::vector<std::string> kept;
    kept.reserve(pass.kept.size());
    for (const auto& [port, place] : pass.kept)
      kept.push_back(fmt::format("{} ({})", port, place.as_string()));
    rows += fmt::format(
        "<tr><td>{}</td><td>{}</td><td>{}</td><td>{}</td><td>{}</td><td class=\"time\">{}</td></tr>\n",
        escaped(join(pass.steps)), escaped(join(kept)), pass.items, pass.slab_items, pass.members,
        format_seconds(pass.seconds));
  }
  return "<h2>Passes</h2>\n<div class=\"table\"><table>" + rows + "</table></div>\n";
}

std::string source(const Pipeline& pipeline) {
  return fmt::format(
      "<h2>Pipeline</h2>\n<p>{}</p>\n<details><summary>{}</summary><pre>{}</pre></details>\n"
      "<p class=\"soft\">Kiln {}</p>\n",
      assignments(pipeline.variables, ", "), escaped(pipeline.path.string()), escaped(pipeline.text),
      version());
}

}  // namespace

std::string to_html(const Pipeline& pipeline, const Report& report) {
  Gallery gallery;
  for (const StepReport& step : report.steps) gallery.add(step);
  for (const std::string& output : report.outputs) gallery.add_if_picture(output);
  return html_page(pipeline.path.filename(), run_style,
                   totals(report) + "<h2>Warnings</h2>\n" + list_of(report.warnings, "warnings") +
                       gallery.html() + step_table(pipeline, report) + pass_table(report) +
                       "<h2>Outputs</h2>\n" + list_of(report.outputs, "outputs") + source(pipeline));
}

void write_report(const fs::path& path, const Pipeline& pipeline, const Report& report) {
  write_file_atomically(path, names_a_page(path) ? to_html(pipeline, report) : to_json(report));
}

}  // namespace kiln
