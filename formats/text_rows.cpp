#include "formats/text_rows.hpp"

#include <algorithm>
#include <utility>

#include "formats/gzip_file.hpp"
#include "kiln/encoding.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"

namespace kiln::formats {
namespace {

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  if (text.find(from) == std::string::npos) return text;
  std::string result;
  std::string_view rest = text;
  for (std::size_t at = 0; (at = rest.find(from)) != std::string_view::npos;
       rest.remove_prefix(at + from.size())) {
    result.append(rest.substr(0, at)).append(to);
  }
  return result.append(rest);
}

std::string_view line_at(std::string_view text, std::size_t offset) {
  return text.substr(offset, text.find('\n', offset) - offset);
}

bool has_unquoted(std::string_view line, char wanted) {
  bool is_quoted = false;
  return std::ranges::any_of(line, [&](char c) {
    is_quoted ^= c == '"';
    return c == wanted && !is_quoted;
  });
}

/// The separator that most of the first lines hold, so that a title's punctuation does not count.
char find_separator(std::string_view text) {
  constexpr std::size_t most_lines = 100;
  std::vector<std::string_view> lines;
  for (std::size_t at = 0; at < text.size() && lines.size() < most_lines;
       at += line_at(text, at).size() + 1) {
    const std::string_view line = line_at(text, at);
    if (!trim(line).empty() && !line.starts_with('#'))
      lines.push_back(line.substr(0, line.find_last_not_of(" \t") + 1));
  }
  char best = ' ';
  std::int64_t best_count = 0;
  for (const char separator : {'\t', ';', ','}) {
    const auto count = std::ranges::count_if(lines, [&](auto line) { return has_unquoted(line, separator); });
    const bool is_usual =
        2 * count > std::ssize(lines) || (count > 1 && has_unquoted(lines.back(), separator));
    if (is_usual && count > best_count) std::tie(best, best_count) = std::pair(separator, count);
  }
  return best;
}

/// Takes the quoted text at the start of `rest`, in which a doubled quote stands for one.
std::optional<std::string> take_quoted(std::string_view& rest) {
  std::string content;
  for (;;) {
    const std::size_t end = rest.find('"', 1);
    if (end == std::string_view::npos) return std::nullopt;
    content += rest.substr(1, end - 1);
    rest.remove_prefix(end + 1);
    if (!rest.starts_with('"')) return content;
    content += '"';
  }
}

}  // namespace

std::string read_text(const std::filesystem::path& path, std::int64_t most_bytes) {
  constexpr std::size_t piece = std::size_t{1} << 18;
  GzipReader file(path);
  std::string text;
  for (std::size_t got = piece; got == piece;) {
    const std::size_t size = text.size();
    text.resize(size + piece);
    got = file.read(text.data() + size, piece);
    text.resize(size + got);
    if (std::ssize(text) > most_bytes) refuse("{} is too large for a table of numbers", file.name());
  }
  // 8-bit encodings need no decoding, since they spell numbers as UTF-8 does.
  text = decode_text(std::move(text), file.name());
  // The byte order marks of joined files, and a typesetter's spaces and minus signs.
  for (const auto& [from, to] : {std::pair("\ufeff", ""), {"\u00a0", " "}, {"\u2212", "-"}}) {
    text = replaced(std::move(text), from, to);
  }
  return text;
}

TextRows::TextRows(const std::filesystem::path& path)
    : name_(path.string()), text_(read_text(path)), separator_(find_separator(text_)) {
  const std::string padding = {' ', '\t', separator_};
  for (Start next{0, 1}; next.offset < text_.size();) {
    const Start start = next;
    const std::string_view line = line_at(text_, start.offset);
    bool is_empty = line.find_first_not_of(padding) == std::string_view::npos;
    if (line.find('"') == std::string_view::npos) {
      next = {start.offset + line.size() + 1, start.line + 1};
    } else {
      is_empty = take_row(next).cells.empty();
    }
    if (!is_empty) starts_.push_back(start);
  }
}

TextRow TextRows::row(std::int64_t index) const {
  Start start = starts_.at(index);
  return take_row(start);
}

TextRow TextRows::take_row(Start& start) const {
  const auto is_blank = [&](char c) { return c == ' ' || (c == '\t' && separator_ != '\t'); };
  const auto ends_cell = [&](char c) {
    return c == '\n' || (separator_ == ' ' ? is_blank(c) : c == separator_);
  };
  TextRow row{.line = start.line, .cells = {}};
  std::string_view rest = std::string_view(text_).substr(start.offset);
  for (bool is_last = false; !is_last;) {
    while (!rest.empty() && is_blank(rest.front())) rest.remove_prefix(1);
    std::string& cell = row.cells.emplace_back();
    if (rest.starts_with('"')) {
      const std::optional<std::string> content = take_quoted(rest);
      if (!content) refuse("{}: a quote is never closed", place(row));
      start.line += std::ranges::count(*content, '\n');
      cell = trim(*content);
    }
    const std::size_t end = std::ranges::find_if(rest, ends_cell) - rest.begin();
    cell += trim(rest.substr(0, end));
    is_last = end == rest.size() || rest[end] == '\n';
    rest.remove_prefix(std::min(end + 1, rest.size()));
  }
  while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
  start = {text_.size() - rest.size(), start.line + 1};
  return row;
}

std::string TextRows::place(const TextRow& row) const { return fmt::format("{}:{}", name_, row.line); }

std::optional<double> TextRows::to_number(std::string_view cell) const {
  if (separator_ != ';') return parse_number(cell);
  return parse_number(replaced(std::string(cell), ",", "."));
}

}  // namespace kiln::formats
