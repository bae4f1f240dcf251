#include "formats/text_rows.hpp"

#include <algorithm>

#include "kiln/error.hpp"
#include "kiln/text.hpp"

namespace kiln::formats {
namespace text_rows {
namespace {

std::string_view first_line(std::string_view text) { return text.substr(0, text.find('\n')); }

bool starts_with_hash(std::string_view text) {
  const std::size_t start = text.find_first_not_of(' ');
  return start != std::string_view::npos && text[start] == '#';
}

/// The first lines that are neither empty nor comments.
std::vector<std::string_view> sample_of(std::string_view text) {
  constexpr std::size_t most_lines = 100;
  std::vector<std::string_view> lines;
  for (; !text.empty() && lines.size() < most_lines; text.remove_prefix(first_line(text).size() + 1)) {
    if (!trim(first_line(text)).empty() && !starts_with_hash(text)) lines.push_back(first_line(text));
  }
  return lines;
}

/// Such as 1.234 and -12,500.
bool may_mark_thousands(std::string_view number) {
  number.remove_prefix(number.find_first_of("+-") == 0 ? 1 : 0);
  const std::size_t mark = number.find_first_not_of("0123456789");
  return mark >= 1 && mark <= 3 && number.size() == mark + 4 && number[0] != '0' &&
         number.find_first_of(".,") == mark && number.find_last_not_of("0123456789") == mark;
}

}  // namespace
}  // namespace text_rows

TextRows::TextRows(const std::filesystem::path& path)
    : name_(path.string()), text_(read_text(path)), separator_(find_separator(text_rows::sample_of(text_))) {
  const std::string padding = {' ', '\t', separator_};
  std::int64_t line = 1;
  for (std::string_view rest = text_; !rest.empty(); ++line) {
    const Start start{text_.size() - rest.size(), line};
    const std::string_view first = text_rows::first_line(rest);
    bool is_empty = first.find_first_not_of(padding) == std::string_view::npos;
    if (first.find('"') == std::string_view::npos || text_rows::starts_with_hash(first)) {
      rest.remove_prefix(first.size() + 1);
    } else {
      const char* const begin = rest.data();
      is_empty = take_row(rest, separator_, name_, line).cells.empty();
      line += std::count(begin, rest.data() - 1, '\n');
    }
    if (!is_empty) starts_.push_back(start);
  }
  has_both_marks_ = separator_ == ';' && has_both_marks();
}

TextRow TextRows::row(std::int64_t index) const {
  const Start& start = starts_.at(index);
  std::string_view rest = std::string_view(text_).substr(start.offset);
  if (!starts_with_hash(index)) return take_row(rest, separator_, name_, start.line);
  // A comment ends with its line, and need not close its quotes.
  std::string comment(text_rows::first_line(rest));
  std::erase(comment, '"');
  return take_row(rest = comment, separator_, name_, start.line);
}

bool TextRows::starts_with_hash(std::int64_t index) const {
  return text_rows::starts_with_hash(std::string_view(text_).substr(starts_.at(index).offset));
}

bool TextRows::has_both_marks() const {
  const auto marks_a_number = [&](char mark) {
    for (std::size_t at = 0; (at = text_.find(mark, at)) != std::string::npos;) {
      const std::size_t begin = text_.find_last_of(";\"\n", at) + 1;
      at = text_.find_first_of(";\"\n", at);
      if (number_in(trim(std::string_view(text_).substr(begin, at - begin)), separator_)) return true;
    }
    return false;
  };
  return marks_a_number(',') && marks_a_number('.');
}

std::string TextRows::place(const TextRow& row) const { return fmt::format("{}:{}", name_, row.line); }

std::optional<double> TextRows::to_number(std::string_view cell) const {
  if (has_both_marks_ && text_rows::may_mark_thousands(cell)) return std::nullopt;
  return number_in(cell, separator_);
}

double TextRows::number(const TextRow& row, std::size_t column, std::string_view what) const {
  const std::string_view cell = column < row.cells.size() ? std::string_view(row.cells[column]) : "";
  if (const auto value = to_number(cell)) return *value;
  if (is_missing(cell)) refuse("{}: {} has no value", place(row), what);
  if (number_in(cell, separator_)) {
    refuse(
        "{}: {} has '{}', in a file with both points and commas in its numbers; write nothing between "
        "thousands, and one decimal mark throughout",
        place(row), what, cell);
  }
  refuse("{}: in {}, {}", place(row), what, why_no_number(cell));
}

}  // namespace kiln::formats
