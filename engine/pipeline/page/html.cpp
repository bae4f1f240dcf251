#include "pipeline/page/html.hpp"

#include <fmt/core.h>

#include "kiln/text.hpp"
#include "pipeline/printable.hpp"

namespace kiln {
namespace {

constexpr std::string_view common_style = R"(
:root { color-scheme: light dark; --ink: #1c2128; --soft: #59636e; --faint: #d5dae0 }
@media (prefers-color-scheme: dark) { :root { --ink: #dde3ea; --soft: #9aa5b1; --faint: #3a424c } }
body { font: 15px/1.45 system-ui, sans-serif; color: var(--ink); max-width: 1240px; margin: 2em auto; padding: 0 1em }
h1 { overflow-wrap: anywhere }
p { margin: .3em 0 }
.table { overflow-x: auto }
table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums }
th, td { text-align: left; padding: 2px 12px 2px 0; border-bottom: 1px solid var(--faint); vertical-align: top })";

}  // namespace

bool names_a_page(const std::filesystem::path& path) {
  const std::string ending = to_lower(path.extension().string());
  return ending == ".html" || ending == ".htm";
}

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char c : printable(text)) {
    const bool is_special = std::string_view("&<>\"'").find(c) != std::string_view::npos;
    safe += is_special ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  }
  return safe;
}

std::string html_page(const std::string& title, std::string_view style, const std::string& body) {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>{0}</title><style>{1}{2}</style></head><body>
<h1>{0}</h1>
{3}</body></html>
)",
                     escaped(title), common_style, style, body);
}

}  // namespace kiln
