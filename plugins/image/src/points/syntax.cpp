#include "points/syntax.hpp"

#include <algorithm>
#include <charconv>
#include <kiln/error.hpp>
#include <kiln/text.hpp>
#include <utility>

namespace kiln::image::points {
namespace {

// Compilers give up not far beyond these.
constexpr std::size_t most_characters = 10000;
constexpr int most_levels = 100;
constexpr int most_nodes = 2000;
constexpr std::size_t most_values = 100;

// How tightly operators bind, the loosest first.
enum Binding {
  any_of,
  all_of,
  negation,
  comparison,
  bit_or,
  bit_xor,
  bit_and,
  shift,
  sum,
  product,
  sign,
  power
};

struct Infix {
  std::string_view word;
  Binding binding;
};

// An operator comes before those that it starts with.
constexpr Infix infixes[] = {{"or", any_of},     {"and", all_of},    {"**", power},      {"//", product},
                             {"<<", shift},      {">>", shift},      {"<=", comparison}, {">=", comparison},
                             {"==", comparison}, {"!=", comparison}, {"<", comparison},  {">", comparison},
                             {"|", bit_or},      {"^", bit_xor},     {"&", bit_and},     {"+", sum},
                             {"-", sum},         {"*", product},     {"/", product},     {"%", product}};

// What other languages have.
constexpr std::pair<std::string_view, std::string_view> foreign_words[] = {
    {"&&", "write 'and'"},
    {"||", "write 'or'"},
    {"!", "write 'not'"},
    {"=", "write '==' to compare; an expression assigns nothing"},
    {",", "a decimal takes a point, as in 0.5"},
    {"\u2212", "write '-'"},
    {"?", "write where(condition, x, y)"},
    {"if", "write where(condition, x, y)"},
    {"[", "an expression sees one element at a time; image.crop takes a part"}};

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_in_word(char c) {
  return is_digit(c) || c == '_' || c == '.' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

const Infix* find_infix(std::string_view word) {
  const auto* found = std::ranges::find(infixes, word, &Infix::word);
  return found == std::end(infixes) ? nullptr : found;
}

std::size_t token_length(std::string_view rest) {
  if (rest.empty()) return 0;
  const bool is_decimal = (is_digit(rest[0]) || rest[0] == '.') && !rest.starts_with("0x");
  const auto is_exponents_sign = [&](std::size_t i) {
    return is_decimal && (rest[i] == '+' || rest[i] == '-') && (rest[i - 1] == 'e' || rest[i - 1] == 'E');
  };
  std::size_t length = 0;
  while (length < rest.size() && (is_in_word(rest[length]) || is_exponents_sign(length))) ++length;
  if (length > 0) return length;
  if (rest.starts_with("&&") || rest.starts_with("||")) return 2;
  for (const Infix& infix : infixes) {
    if (rest.starts_with(infix.word)) return infix.word.size();
  }
  // One character, with the bytes that continue it in UTF-8.
  for (length = 1; length < rest.size() && (rest[length] & 0xc0) == 0x80;) ++length;
  return length;
}

Value number_of(std::string_view word, int column) {
  if (word.starts_with("0x")) {
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(word.data() + 2, word.data() + word.size(), value, 16);
    if (error == std::errc() && end == word.data() + word.size()) return value;
  }
  if (const auto integer = parse_int(word)) return *integer;
  if (const auto real = parse_number(word)) return *real;
  refuse_at(
      column,
      fmt::format("'{}' is not a number; write it as 12, 0.5, 1e-6 or 0xff, and a product with '*'", word));
}

[[noreturn]] void refuse_depth(int column) {
  refuse_at(column,
            fmt::format("this is nested over {} levels deep; divide it among several steps", most_levels));
}

Syntax call_of(std::string_view word, int column, std::vector<Syntax> arguments) {
  Syntax call{.kind = Syntax::Kind::call,
              .word = std::string(word),
              .column = column,
              .arguments = std::move(arguments)};
  for (const Syntax& argument : call.arguments) {
    call.depth = std::max(call.depth, argument.depth + 1);
    call.size += argument.size;
  }
  if (call.depth > most_levels) refuse_depth(column);
  if (call.size > most_nodes) {
    refuse_at(column,
              fmt::format("this has over {} numbers, names and operations; divide it among several steps",
                          most_nodes));
  }
  return call;
}

Syntax binary(std::string_view word, int column, Syntax left, Syntax right) {
  std::vector<Syntax> arguments;
  arguments.push_back(std::move(left));
  arguments.push_back(std::move(right));
  return call_of(word, column, std::move(arguments));
}

class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text) { advance(); }

  Syntax whole() {
    Syntax tree = expression(any_of);
    if (!token_.empty()) refuse_token("an operator");
    return tree;
  }

 private:
  [[nodiscard]] int column() const { return static_cast<int>(start_) + 1; }

  std::string_view advance() {
    start_ = std::min(text_.find_first_not_of(" \t\r\n", start_ + token_.size()), text_.size());
    return std::exchange(token_, text_.substr(start_, token_length(text_.substr(start_))));
  }

  bool accept(std::string_view word) { return token_ == word && !advance().empty(); }

  [[noreturn]] void refuse_token(std::string_view expected) const {
    if (token_.empty()) refuse_at(column(), fmt::format("expected {}, but the expression ends", expected));
    for (const auto& [word, advice] : foreign_words) {
      if (token_ == word) refuse_at(column(), fmt::format("'{}' cannot stand here; {}", word, advice));
    }
    refuse_at(column(), fmt::format("expected {}, not '{}'", expected, token_));
  }

  [[nodiscard]] const Infix* infix_from(int loosest) const {
    const Infix* infix = find_infix(token_);
    return infix != nullptr && infix->binding >= loosest ? infix : nullptr;
  }

  Syntax expression(int loosest) {
    if (++level_ > most_levels) refuse_depth(column());
    Syntax left = prefixed(loosest);
    while (const Infix* infix = infix_from(loosest)) {
      if (infix->binding == comparison) {
        left = comparisons(std::move(left));
        continue;
      }
      const int at = column();
      advance();
      // A power binds to the right, and its exponent may have a sign.
      Syntax right = expression(infix->binding == power ? sign : infix->binding + 1);
      left = binary(infix->word, at, std::move(left), std::move(right));
    }
    --level_;
    return left;
  }

  // `0 < a < 1` means `0 < a and a < 1`.
  Syntax comparisons(Syntax left) {
    const int at = column();
    const std::string_view word = advance();
    Syntax middle = expression(comparison + 1);
    Syntax first = binary(word, at, std::move(left), middle);
    if (infix_from(comparison) == nullptr) return first;
    if (!middle.is_bracketed && (middle.word == "&" || middle.word == "|" || middle.word == "^")) {
      refuse_at(
          middle.column,
          fmt::format("'{0}' binds more tightly than a comparison; write (a > 0) {0} (b > 0)", middle.word));
    }
    ++level_;
    Syntax rest = comparisons(std::move(middle));
    --level_;
    return binary("and", at, std::move(first), std::move(rest));
  }

  Syntax prefixed(int loosest) {
    const int at = column();
    if (loosest <= negation && accept("not")) return call_of("not", at, {expression(negation)});
    if (accept("-")) return call_of("negative", at, {expression(sign)});
    if (accept("~")) return call_of("~", at, {expression(sign)});
    if (accept("+")) return expression(sign);
    if (!accept("(")) return operand();
    Syntax inner = expression(any_of);
    if (!accept(")")) refuse_token(fmt::format("')' to close the bracket at column {}", at));
    inner.is_bracketed = true;
    return inner;
  }

  Syntax operand() {
    const int at = column();
    if (token_.empty() || !is_in_word(token_[0]) || find_infix(token_) != nullptr || token_ == "not")
      refuse_token("a number, a name or '('");
    std::string_view word = advance();
    if (is_digit(word[0]) || word[0] == '.') return {.number = number_of(word, at), .column = at};
    if (word.starts_with("np.")) word.remove_prefix(3);
    if (!accept("(")) return {.kind = Syntax::Kind::name, .word = std::string(word), .column = at};
    std::vector<Syntax> arguments;
    do {
      if (arguments.size() == most_values)
        refuse_at(at, fmt::format("a function takes at most {} values", most_values));
      arguments.push_back(expression(any_of));
    } while (accept(","));
    if (!accept(")")) refuse_token(fmt::format("',' or ')' in the call of '{}'", word));
    return call_of(word, at, std::move(arguments));
  }

  std::string_view text_;
  std::string_view token_;  // Empty at the end.
  std::size_t start_ = 0;
  int level_ = 0;
};

}  // namespace

Syntax parse_expression(std::string_view text) {
  if (text.size() > most_characters) {
    refuse("the expression has {} characters, and {} is the most; divide it among several steps", text.size(),
           most_characters);
  }
  return Parser(text).whole();
}

void refuse_at(int column, const std::string& message) {
  refuse("at column {} of the expression: {}", column, message);
}

}  // namespace kiln::image::points
