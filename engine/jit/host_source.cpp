#include "jit/host_source.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "jit/characters.hpp"
#include "kiln/text.hpp"

namespace kiln {
namespace {

struct Token {
  std::string gap;  ///< The white space and comments before it.
  /// A word, a number, a literal or one other character. "\n" ends a directive, and "" the source.
  std::string text;
};

std::size_t length_through(std::string_view text, std::string_view ending, std::size_t from) {
  const std::size_t at = text.find(ending, from);
  return at == npos ? text.size() : at + ending.size();
}

// The length of one piece of white space or one comment; 0 if the text starts with neither.
std::size_t gap_length(std::string_view text) {
  if (text.starts_with("//")) return std::min(text.find('\n'), text.size());
  if (text.starts_with("/*")) return length_through(text, "*/", 2);
  if (text.starts_with("\\\n") || text.starts_with("\\\r\n")) return length_through(text, "\n", 0);
  return std::string_view(" \t\r\f\v\n").find(text[0]) != npos ? 1 : 0;
}

std::size_t token_length(std::string_view text) {
  if (text.starts_with("R\"")) {
    return length_through(text, ")" + std::string(text.substr(2, text.find('(') - 2)) + "\"", 2);
  }
  std::size_t length = 1;
  if (text[0] == '"' || text[0] == '\'') {
    while (length < text.size() && text[length] != text[0] && text[length] != '\n') {
      length += text[length] == '\\' ? 2 : 1;
    }
    if (length < text.size() && text[length] == text[0]) ++length;
  } else if (is_word_character(text[0])) {
    const auto continues = [&](char c) { return is_word_character(c) || (c == '\'' && is_digit(text[0])); };
    while (length < text.size() && continues(text[length])) ++length;
  }
  return std::min(length, text.size());
}

std::vector<Token> tokenize(std::string_view source) {
  std::vector<Token> tokens(1);
  bool in_directive = false;
  while (!source.empty()) {
    const bool ends_directive = in_directive && source[0] == '\n';
    const std::size_t gap = ends_directive ? 0 : gap_length(source);
    const std::string_view piece = source.substr(0, gap != 0 ? gap : token_length(source));
    source.remove_prefix(piece.size());
    if (gap != 0) {
      tokens.back().gap += piece;
      continue;
    }
    in_directive = (in_directive || piece == "#") && !ends_directive;
    tokens.back().text = piece;
    tokens.emplace_back();
  }
  return tokens;
}

bool is_one_of(const Token& token, std::initializer_list<std::string_view> texts) {
  return std::ranges::find(texts, token.text) != texts.end();
}

class Rewriter {
 public:
  explicit Rewriter(std::string_view source) : tokens_(tokenize(source)) {}

  std::string rewrite() && {
    for (std::size_t i = 0; i < tokens_.size(); ++i) {
      if (tokens_[i].text == "__CUDA_ARCH__" && !only_tests_definition(i)) tokens_[i].text = "750";
      if (tokens_[i].text == "__shared__") rewrite_shared(i);
    }
    std::string text;
    for (const Token& token : tokens_) text += token.gap + token.text;
    return text;
  }

 private:
  [[nodiscard]] bool only_tests_definition(std::size_t name) const {
    const std::size_t distance = name > 0 && tokens_[name - 1].text == "(" ? 2 : 1;
    return name >= distance &&
           is_one_of(tokens_[name - distance], {"defined", "ifdef", "ifndef", "define", "undef"});
  }

  [[nodiscard]] bool ends_declaration(std::size_t i) const {
    return is_one_of(tokens_[i], {";", "{", "}", "\n", ""});
  }

  // The token that closes the bracket at `open`, or else the last of the declaration.
  [[nodiscard]] std::size_t closing(std::size_t open) const {
    std::size_t i = open;
    for (int depth = 0; !ends_declaration(i); ++i) {
      depth += is_one_of(tokens_[i], {"(", "["}) - is_one_of(tokens_[i], {")", "]"});
      if (depth == 0) return i;
    }
    return i - 1;
  }

  void rewrite_shared(std::size_t keyword) {
    std::size_t begin = keyword;
    std::size_t end = keyword;
    while (begin > 0 && !ends_declaration(begin - 1)) --begin;
    while (!ends_declaration(end)) ++end;

    std::size_t first_specifier = keyword;
    while (first_specifier > begin &&
           is_one_of(tokens_[first_specifier - 1], {"extern", "static", "volatile", "__device__"})) {
      --first_specifier;
    }
    for (std::size_t i = begin; i < end; ++i) {
      if (tokens_[i].text == "extern" && bind_arrays(keyword, end)) tokens_[i].text = "static";
    }
    if (tokens_[keyword + 1].text == "alignas") {
      std::string alignment;
      for (std::size_t i = keyword + 1, last = closing(keyword + 2); i <= last; ++i) {
        alignment += std::exchange(tokens_[i].gap, "") + std::exchange(tokens_[i].text, " ");
      }
      tokens_[first_specifier].gap += alignment + " ";
    }
  }

  // Returns whether the declaration has an array without a size.
  bool bind_arrays(std::size_t begin, std::size_t end) {
    bool found = false;
    for (std::size_t name = begin + 1; name + 2 < end; ++name) {
      if (tokens_[name + 1].text != "[" || tokens_[name + 2].text != "]") continue;
      std::size_t last = name;
      while (tokens_[last + 1].text == "[") last = closing(last + 1);
      if (tokens_[last + 1].text == "__align__") last = closing(last + 2);
      tokens_[name].text = "(&" + tokens_[name].text + ")";
      tokens_[last].text += " = ::kiln::cpu::DynamicShared()";
      found = true;
    }
    return found;
  }

  std::vector<Token> tokens_;
};

}  // namespace

std::string to_host_source(std::string_view cuda_source) { return Rewriter(cuda_source).rewrite(); }

}  // namespace kiln
