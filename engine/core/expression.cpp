#include "core/expression.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "core/named.hpp"
#include "kiln/array.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"

namespace kiln {
namespace {

using Term = Expression::Term;

// As in C, a boolean counts as 0 or 1.
Value arithmetic(const Value& value) { return value.is_bool() ? Value(value.as_bool() ? 1 : 0) : value; }
bool is_true(const Value& value) { return arithmetic(value).as_number() != 0; }

const std::map<std::string, double (*)(double)> real_functions = {{"cos", std::cos},     {"exp", std::exp},
                                                                  {"floor", std::floor}, {"log", std::log},
                                                                  {"sin", std::sin},     {"tanh", std::tanh}};

std::int64_t apply_to_integers(const std::string& name, std::int64_t a, std::int64_t b) {
  std::int64_t result = 0;
  bool overflow = false;
  if (name == "+") {
    overflow = __builtin_add_overflow(a, b, &result);
  } else if (name == "-") {
    overflow = __builtin_sub_overflow(a, b, &result);
  } else if (name == "*") {
    overflow = __builtin_mul_overflow(a, b, &result);
  } else if (name == "<<" || name == ">>") {
    if (b < 0 || b > 62) refuse("cannot shift by {}", b);
    result = name == ">>" ? a >> b : apply_to_integers("*", a, std::int64_t{1} << b);
  } else if (b == 0) {
    refuse("division by zero");
  } else if (b == -1 && a == std::numeric_limits<std::int64_t>::min()) {
    overflow = true;
  } else if (name == "/" || name == "%") {
    result = name == "/" ? a / b : a % b;
  } else {
    const std::int64_t quotient = a / b + (a % b != 0 && (a < 0) == (b < 0) ? 1 : 0);
    result = name == "ceil_div" ? quotient : apply_to_integers("*", quotient, b);
  }
  if (overflow) refuse("the result does not fit in 64 bits");
  return result;
}

Value apply_binary(const std::string& name, const Value& a, const Value& b) {
  if (name == "==") return a == b;
  if (name == "!=") return !(a == b);
  const bool integers = a.is_int() && b.is_int();
  const auto less = [&](const Value& x, const Value& y) {
    return integers ? x.as_int() < y.as_int() : x.as_number() < y.as_number();
  };
  if (name == "<") return less(a, b);
  if (name == ">") return less(b, a);
  if (name == "<=") return less(a, b) || a == b;
  if (name == ">=") return less(b, a) || a == b;
  if (name == "min") return less(b, a) ? b : a;
  if (name == "max") return less(a, b) ? b : a;
  if (name == "pow") return std::pow(a.as_number(), b.as_number());
  if (!integers) {
    if (name == "+") return a.as_number() + b.as_number();
    if (name == "-") return a.as_number() - b.as_number();
    if (name == "*") return a.as_number() * b.as_number();
    if (name == "/" && b.as_number() == 0) refuse("division by zero");
    if (name == "/") return a.as_number() / b.as_number();
  }
  return apply_to_integers(name, a.as_int(), b.as_int());
}

Value apply_unary(const std::string& name, const Value& value) {
  if (name == "!") return !is_true(value);
  if (name == "abs") return value.as_number() < 0 ? apply_binary("-", 0, value) : value;
  if (name == "sqrt") {
    if (value.as_number() < 0) refuse("{} has no square root", value.to_string());
    const double root = std::sqrt(value.as_number());
    return value.is_int() ? Value(static_cast<std::int64_t>(root)) : Value(root);
  }
  if (real_functions.contains(name)) return real_functions.at(name)(value.as_number());
  if (name == "rank") return value.as_list().size();
  if (name == "float32") return static_cast<double>(static_cast<float>(value.as_number()));
  if (name == "int32") {
    if (!(value.as_number() >= -0x1p31 && value.as_number() < 0x1p31))
      refuse("{} does not fit in 32 bits", value.to_string());
    return static_cast<std::int64_t>(value.as_number());
  }
  Shape shape;
  for (const Value& size : value.as_list()) shape.push_back(size.as_int());
  return element_count(shape);
}

Value size_of_axis(const Value::List& shape, std::int64_t axis) {
  const auto rank = static_cast<std::int64_t>(shape.size());
  if (axis < -rank || axis >= rank) refuse("an array of rank {} has no axis {}", rank, axis);
  return shape[axis < 0 ? axis + rank : axis];
}

Value evaluate_term(const Term& term, const Value::Map& variables) {
  if (term.kind == Term::Kind::constant) return term.constant;
  if (term.kind == Term::Kind::variable) {
    if (const Value* value = find(variables, term.name)) return *value;
    refuse("unknown name '{}'; {}", term.name, suggest(term.name, keys_of(variables)));
  }
  const auto operand = [&](std::size_t i) { return arithmetic(evaluate_term(term.operands[i], variables)); };
  if (term.name == "?") return operand(is_true(operand(0)) ? 1 : 2);
  if (term.name == "&&") return is_true(operand(0)) && is_true(operand(1));
  if (term.name == "||") return is_true(operand(0)) || is_true(operand(1));
  if (term.name == "shape") return size_of_axis(operand(0).as_list(), operand(1).as_int());
  if (term.operands.size() == 1) return apply_unary(term.name, operand(0));
  return apply_binary(term.name, operand(0), operand(1));
}

template <class Action>
auto naming_the_expression(const std::string& text, Action action) {
  try {
    return action();
  } catch (const Error& error) {
    refuse("in the expression '{}': {}", text, error.what());
  }
}

}  // namespace

Value Expression::evaluate(const Value::Map& variables) const {
  return naming_the_expression(text_, [&] { return evaluate_term(*root_, variables); });
}

std::int64_t Expression::integer(const Value::Map& variables) const {
  return naming_the_expression(text_, [&] { return arithmetic(evaluate_term(*root_, variables)).as_int(); });
}

bool Expression::holds(const Value::Map& variables) const {
  return naming_the_expression(text_, [&] { return is_true(evaluate_term(*root_, variables)); });
}

}  // namespace kiln
