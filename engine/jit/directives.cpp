#include "jit/directives.hpp"

#include <algorithm>

#include "jit/characters.hpp"
#include "kiln/text.hpp"

namespace kiln {
namespace {

// Knows just enough of C++'s tokens to tell where a line begins.
class Scanner {
 public:
  explicit Scanner(std::string_view source) : source_(source) { skip_continuations(); }

  std::vector<Directive> directives() {
    std::vector<Directive> found;
    while (!done()) {
      skip_blanks();
      if (peek() == '#') {
        found.push_back(directive());
      } else {
        rest_of_line();
      }
      take();
    }
    return found;
  }

 private:
  [[nodiscard]] bool done() const { return position_ >= source_.size(); }
  [[nodiscard]] char peek() const { return done() ? '\n' : source_[position_]; }
  [[nodiscard]] bool sees(std::string_view text) const {
    return peek() == text.front() && source_.substr(position_).starts_with(text);
  }

  void skip_continuations() {
    while (sees("\\\n") || sees("\\\r\n")) position_ = source_.find('\n', position_) + 1;
  }

  char take() {
    const char c = peek();
    if (!done()) ++position_;
    skip_continuations();
    return c;
  }

  void skip_past(std::string_view closer, std::size_t from) {
    const std::size_t found = source_.find(closer, from);
    position_ = found == std::string_view::npos ? source_.size() : found + closer.size();
    skip_continuations();
  }

  // Spaces and comments, up to the end of the line. Says whether there were any.
  bool skip_blanks() {
    const std::size_t start = position_;
    for (;;) {
      if (sees("/*")) {
        skip_past("*/", position_ + 2);
      } else if (sees("//")) {
        while (peek() != '\n') take();
      } else if (std::string_view(" \t\r\f\v").find(peek()) != std::string_view::npos) {
        take();
      } else {
        return position_ != start;
      }
    }
  }

  // An identifier, or a number with its digit separators.
  std::string word() {
    const bool number = is_digit(peek());
    std::string text;
    while (is_word_character(peek()) || (number && peek() == '\'')) text += take();
    return text;
  }

  // An open quote ends with its line, as in the prose of an `#if 0` block.
  std::string quoted() {
    std::string text(1, take());
    while (peek() != '\n') {
      const char c = take();
      text += c;
      if (c == text.front()) break;
      if (c == '\\' && peek() != '\n') text += take();
    }
    return text;
  }

  void skip_raw_string() {
    const std::size_t opening = std::min(source_.find('(', position_), source_.size());
    const std::string delimiter(source_.substr(position_ + 1, opening - position_ - 1));
    skip_past(")" + delimiter + "\"", opening);
  }

  std::string token() {
    if (peek() == '"' || peek() == '\'') return quoted();
    if (!is_word_character(peek())) return {take()};
    std::string text = word();
    const bool raw = text == "R" || text == "LR" || text == "uR" || text == "UR" || text == "u8R";
    if (raw && peek() == '"') skip_raw_string();
    return text;
  }

  std::string rest_of_line() {
    std::string text;
    while (peek() != '\n') text += skip_blanks() ? " " : token();
    return std::string(trim(text));
  }

  Directive directive() {
    Directive found;
    found.begin = position_;
    line_ += static_cast<int>(std::ranges::count(source_.substr(counted_, position_ - counted_), '\n'));
    counted_ = position_;
    found.line = line_;
    take();
    skip_blanks();
    found.name = word();
    found.rest = rest_of_line();
    found.end = position_;
    return found;
  }

  std::string_view source_;
  std::size_t position_ = 0;
  std::size_t counted_ = 0;  // The offset up to which `line_` has counted.
  int line_ = 1;
};

void mark_conditionals(std::vector<Directive>& directives) {
  bool in_guard = directives.size() >= 2 && directives[0].name == "ifndef" &&
                  directives[1].name == "define" && directives[0].rest == directives[1].rest;
  int depth = 0;
  for (Directive& directive : directives) {
    directive.conditional = depth > (in_guard ? 1 : 0);
    const bool ends_branch = directive.name == "endif" || directive.name.starts_with("el");
    if (depth == 1 && ends_branch) in_guard = false;
    if (directive.name.starts_with("if")) ++depth;
    if (directive.name == "endif") --depth;
  }
}

}  // namespace

std::vector<Directive> scan_directives(std::string_view source) {
  std::vector<Directive> directives = Scanner(source).directives();
  mark_conditionals(directives);
  return directives;
}

}  // namespace kiln
