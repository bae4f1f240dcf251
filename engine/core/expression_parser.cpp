#include <algorithm>
#include <array>
#include <map>

#include "core/expression.hpp"
#include "core/named.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"

namespace kiln {
namespace {

using Term = Expression::Term;

// The length bounds the evaluator's recursion, and the depth the parser's, which takes more stack a level.
constexpr std::size_t max_length = 2000;
constexpr int max_depth = 64;

const std::map<std::string, std::size_t> operand_counts = {
    {"abs", 1},  {"ceil_div", 2}, {"float32", 1}, {"int32", 1}, {"max", 2},  {"min", 2},
    {"rank", 1}, {"round_up", 2}, {"shape", 2},   {"size", 1},  {"sqrt", 1}, {"cos", 1},
    {"exp", 1},  {"floor", 1},    {"log", 1},     {"pow", 2},   {"sin", 1},  {"tanh", 1}};

// From the loosest binding to the tightest.
const std::vector<std::vector<std::string_view>> binary_operators = {
    {"||"}, {"&&"}, {"==", "!="}, {"<=", ">=", "<", ">"}, {"<<", ">>"}, {"+", "-"}, {"*", "/", "%"}};

class Parser {
 public:
  Parser(std::string_view text, std::vector<std::string>& names) : text_(text), rest_(text), names_(names) {}

  Term parse() {
    if (text_.size() > max_length) refuse("an expression may have {} characters at most", max_length);
    Term term = conditional();
    if (!trim(rest_).empty()) stop("an operator");
    return term;
  }

 private:
  [[noreturn]] void stop(std::string_view expected) const {
    const std::string place = trim(rest_).empty() ? "at the end" : fmt::format("before '{}'", trim(rest_));
    const bool may_be_decimal = rest_.size() > 1 && rest_[0] == ',' && parse_int(rest_.substr(1, 1));
    refuse("in the expression '{}': expected {} {}{}", text_, expected, place,
           may_be_decimal ? "; a number takes a decimal point, not a comma" : "");
  }

  bool take(std::string_view token) {
    rest_ = trim(rest_);
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!take(token)) stop(fmt::format("'{}'", token));
  }

  // Not a list in braces, which would copy each operand with all that is below it.
  template <class... Terms>
  static Term operation(std::string_view name, Terms... operands) {
    Term term{.kind = Term::Kind::operation, .name = std::string(name)};
    (term.operands.push_back(std::move(operands)), ...);
    return term;
  }

  Term nested(Term (Parser::*part)()) {
    if (++depth_ > max_depth)
      refuse("the expression '{}' is nested more than {} levels deep", excerpt(text_), max_depth);
    Term term = (this->*part)();
    --depth_;
    return term;
  }

  Term conditional() {
    Term condition = binary(0);
    if (!take("?")) return condition;
    Term chosen = nested(&Parser::conditional);
    expect(":");
    return operation("?", std::move(condition), std::move(chosen), nested(&Parser::conditional));
  }

  Term binary(std::size_t level) {
    if (level == binary_operators.size()) return unary();
    Term left = binary(level + 1);
    for (const auto& operators = binary_operators[level];;) {
      const auto taken =
          std::find_if(operators.begin(), operators.end(), [&](auto name) { return take(name); });
      if (taken == operators.end()) return left;
      left = operation(*taken, std::move(left), binary(level + 1));
    }
  }

  Term unary() {
    if (take("!")) return operation("!", nested(&Parser::unary));
    if (take("-"))
      return operation("-", Term{.kind = Term::Kind::constant, .constant = 0}, nested(&Parser::unary));
    if (take("(")) {
      Term inner = nested(&Parser::conditional);
      expect(")");
      return inner;
    }
    for (const std::string_view quote : {"'", "\""}) {
      if (!take(quote)) continue;
      const std::string word(rest_.substr(0, rest_.find(quote)));
      rest_.remove_prefix(word.size());
      expect(quote);
      return {.kind = Term::Kind::constant, .constant = word};
    }
    return word_or_number();
  }

  Term word_or_number() {
    std::size_t length = 0;
    const bool is_name = is_identifier(rest_.substr(0, 1));
    for (; length < rest_.size(); ++length) {
      const char c = rest_[length];
      const bool in_exponent =
          !is_name && (c == '-' || c == '+') && length > 0 && (rest_[length - 1] | 32) == 'e';
      if (!in_exponent && (c != '.' || is_name) && !is_identifier(std::string{'_', c})) break;
    }
    const std::string token(rest_.substr(0, length));
    if (!is_name && !parse_number(token)) stop("a number or a name");
    rest_.remove_prefix(length);
    if (const auto integer = parse_int(token)) return {.kind = Term::Kind::constant, .constant = *integer};
    if (!is_name) return {.kind = Term::Kind::constant, .constant = *parse_number(token)};
    if (contains(std::array{"true", "True", "false", "False"}, token))
      return {.kind = Term::Kind::constant, .constant = to_lower(token) == "true"};
    if (take("(")) return call(token);
    if (!contains(names_, token)) names_.push_back(token);
    return {.kind = Term::Kind::variable, .name = token};
  }

  Term call(const std::string& name) {
    const auto known = operand_counts.find(name);
    if (known == operand_counts.end()) {
      refuse("in the expression '{}': unknown function '{}'; {}", text_, name,
             suggest(name, keys_of(operand_counts)));
    }
    Term term{.kind = Term::Kind::call, .name = name};
    for (std::size_t i = 0; i < known->second; ++i) {
      if (i > 0) expect(",");
      term.operands.push_back(nested(&Parser::conditional));
    }
    expect(")");
    return term;
  }

  std::string_view text_;
  std::string_view rest_;
  std::vector<std::string>& names_;
  int depth_ = 0;
};

}  // namespace

Expression::Expression(std::string_view text)
    : text_(text), root_(std::make_shared<Term>(Parser(text, names_).parse())) {}

std::string_view Expression::function() const {
  return root_->kind == Term::Kind::call ? std::string_view(root_->name) : "";
}

}  // namespace kiln
