#include "core/diagnostics.hpp"

#include <algorithm>
#include <tuple>

#include "kiln/error.hpp"
#include "kiln/text.hpp"

namespace kiln {

std::string Location::to_string() const {
  return line == 0 ? file : fmt::format("{}:{}:{}", file, line, column);
}

std::string Location::describe(const std::string& message) const {
  return to_string() + ": " + message + (source.empty() ? "" : " (from " + source + ")");
}

void Diagnostics::record(const Location& where, const std::string& message) {
  constexpr std::size_t most_shown = 200;
  // Each mistake may cost a search for what was meant.
  constexpr std::size_t most_sought = 1000;
  if (++count_ > most_sought) throw_if_any();
  const std::string text = where.describe(message);
  const bool known =
      std::any_of(entries_.begin(), entries_.end(), [&](const auto& entry) { return entry.second == text; });
  if (!known && entries_.size() < most_shown) entries_.emplace_back(where, text);
}

void Diagnostics::throw_if_any() const {
  if (entries_.empty()) return;
  auto sorted = entries_;
  std::stable_sort(sorted.begin(), sorted.end(), [](const auto& a, const auto& b) {
    return std::tie(a.first.file, a.first.line, a.first.column) <
           std::tie(b.first.file, b.first.line, b.first.column);
  });
  std::vector<std::string> lines;
  lines.reserve(sorted.size());
  for (const auto& entry : sorted) lines.push_back(entry.second);
  refuse("{}", join(lines, "\n"));
}

}  // namespace kiln
