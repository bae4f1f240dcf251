#include "cli/markdown.hpp"

#include <algorithm>

#include "kiln/text.hpp"
#include "pipeline/printable.hpp"

namespace kiln::cli::markdown {
namespace {

bool is_alphanumeric(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
}

bool is_markup(std::string_view text, std::size_t at) {
  const char c = text[at];
  const bool is_within_word =
      at > 0 && at + 1 < text.size() && is_alphanumeric(text[at - 1]) && is_alphanumeric(text[at + 1]);
  if (c == '_') return !is_within_word;
  if (c == '#' || c == '>' || c == '=' || c == '-' || c == '+') {
    const std::size_t before = at == 0 ? std::string_view::npos : text.find_last_not_of(" \t", at - 1);
    return before == std::string_view::npos || text[before] == '\n';
  }
  return std::string_view("\\`*[<&~$").find(c) != std::string_view::npos;
}

// A bar ends a cell even within code.
std::string table_line(const std::vector<std::string>& cells, const std::vector<std::size_t>& columns) {
  std::string line = "|";
  for (const std::size_t column : columns) {
    line += ' ';
    for (const char c : cells[column]) line += c == '|' ? "\\|" : std::string(1, c == '\n' ? ' ' : c);
    line += " |";
  }
  return line;
}

}  // namespace

std::string text(std::string_view plain) {
  const std::string shown = printable(trim(plain));
  std::string escaped;
  for (std::size_t at = 0; at < shown.size(); ++at) {
    const std::size_t close = shown[at] == '`' ? shown.find_first_of("`\n", at + 1) : std::string::npos;
    if (close != std::string::npos && shown[close] == '`' && close > at + 1) {
      escaped += shown.substr(at, close - at + 1);
      at = close;
      continue;
    }
    if (is_markup(shown, at)) escaped += '\\';
    escaped += shown[at];
  }
  return escaped;
}

std::string code(std::string_view plain) {
  const std::string shown = printable_line(trim(plain));
  const std::string fence(std::ranges::count(shown, '`') + 1, '`');
  const std::string gap = fence.size() > 1 ? " " : "";
  return fence + gap + (shown.empty() ? "\"\"" : shown) + gap + fence;
}

std::string link(const std::string& label, std::string_view heading, const std::string& page) {
  std::string anchor = to_lower(heading);
  std::erase(anchor, '.');
  std::ranges::replace(anchor, ' ', '-');
  return "[" + label + "](" + page + "#" + anchor + ")";
}

std::string table(const std::vector<std::string>& header, const std::vector<std::vector<std::string>>& rows) {
  if (rows.empty()) return "";
  std::vector<std::size_t> columns;
  std::string rule = "|";
  for (std::size_t column = 0; column < header.size(); ++column) {
    if (std::ranges::all_of(rows, [&](const auto& row) { return row[column].empty(); })) continue;
    columns.push_back(column);
    rule += "---|";
  }
  std::vector<std::string> lines = {table_line(header, columns), rule};
  for (const auto& row : rows) lines.push_back(table_line(row, columns));
  return join(lines, "\n");
}

std::string blocks(std::vector<std::string> parts) {
  std::erase(parts, "");
  return join(parts, "\n\n");
}

}  // namespace kiln::cli::markdown
