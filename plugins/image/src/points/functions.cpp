#include "points/functions.hpp"

#include <algorithm>
#include <cmath>
#include <kiln/error.hpp>
#include <kiln/text.hpp>

namespace kiln::image::points {
namespace {

struct Call {
  const Syntax& syntax;
  std::string_view spelling;  // In C++.
  const Terms& terms;
  bool is_precise;
  Numbers& numbers;

  [[nodiscard]] Call with(std::string_view other, const Terms& others) const {
    return {syntax, other, others, is_precise, numbers};
  }
  [[nodiscard]] bool has_real() const { return std::ranges::any_of(terms, &Term::is_real); }
  [[nodiscard]] bool is_all_bool() const { return std::ranges::all_of(terms, &Term::is_bool); }
  [[nodiscard]] bool is_constant() const { return std::ranges::all_of(terms, &Term::is_constant); }
  [[nodiscard]] DType real_type() const {
    return is_precise || descent_of(terms).precision != Precision::single ? DType::float64 : DType::float32;
  }

  // The type that holds all arguments, and an integer result in this range.
  [[nodiscard]] DType common_type(Interval range = {}) const {
    for (const Term& term : terms) range = range.joined(term.range);
    return has_real() ? real_type() : range.working_type();
  }

  [[nodiscard]] std::string as_function(DType type) const {
    return fmt::format("{}({})", spelling, numbers.code(terms, type, ", "));
  }
  [[nodiscard]] std::string as_operator(DType type) const {
    return fmt::format("({})", numbers.code(terms, type, fmt::format(" {} ", spelling)));
  }

  [[nodiscard]] Term gives(DType type, std::string code, Interval range = {}) const {
    if (type != DType::boolean)
      return {type, std::move(code), is_floating(type) ? range : range.held_in(type), descent_of(terms)};
    return {type, std::move(code), {0, 1}, {std::min(descent_of(terms).precision, Precision::single)}};
  }

  // A constant, worked out here as Python would.
  [[nodiscard]] Term folded(long double value) const {
    const bool is_integer =
        !has_real() && value == std::floor(value) && Interval{value, value}.fits(DType::int64);
    return Term::constant(is_integer ? Value(static_cast<std::int64_t>(value))
                                     : Value(static_cast<double>(value)));
  }
};

Term real_function(const Call& call) {
  return call.gives(call.real_type(), call.as_function(call.real_type()));
}

Term rounding(const Call& call) { return call.has_real() ? real_function(call) : call.terms[0]; }

Term real_test(const Call& call) { return call.gives(DType::boolean, call.as_function(call.real_type())); }

// Where the result may leave 64 bits, `held` names a function that stops at the limits.
Term arithmetic(const Call& call, Interval range, std::string_view held) {
  if (call.is_constant()) return call.folded(range.low);
  const DType type = call.common_type(range);
  const auto fits = [&](const Term& term) { return term.range.fits(type); };
  if (call.has_real() || (range.fits(type) && std::ranges::all_of(call.terms, fits)))
    return call.gives(type, call.as_operator(type), range);
  const std::string left = call.numbers.code(call.terms[0], call.terms[0].type);
  const std::string right = call.numbers.code(call.terms[1], call.terms[1].type);
  const DType result = range.working_type();
  return call.gives(result, fmt::format("{}<{}>({}, {})", held, kernel_type_of(result), left, right), range);
}

Term add(const Call& call) {
  const Interval x = call.terms[0].range, y = call.terms[1].range;
  return arithmetic(call, {x.low + y.low, x.high + y.high}, "points::held_sum");
}

Term subtract(const Call& call) {
  const Interval x = call.terms[0].range, y = call.terms[1].range;
  return arithmetic(call, {x.low - y.high, x.high - y.low}, "points::held_difference");
}

Term multiply(const Call& call) {
  if (call.has_real() && !call.is_constant()) return real_function(call.with("points::product", call.terms));
  const Interval x = call.terms[0].range, y = call.terms[1].range;
  return arithmetic(call.with("*", call.terms),
                    Interval::around({x.low * y.low, x.low * y.high, x.high * y.low, x.high * y.high}),
                    "points::held_product");
}

Term negative(const Call& call) {
  if (call.is_constant()) return call.folded(-call.terms[0].range.low);
  return call.has_real() ? real_function(call) : subtract(call.with("-", {Term::constant(0), call.terms[0]}));
}

Term divide(const Call& call) {
  if (call.is_constant())
    return Term::constant(static_cast<double>(call.terms[0].range.low) /
                          static_cast<double>(call.terms[1].range.low));
  return call.gives(call.real_type(), call.as_operator(call.real_type()));
}

Term within(const Call& call, Interval range) {
  const DType type = call.common_type(range);
  return call.gives(type, call.as_function(type), range);
}

Term floor_divide(const Call& call) {
  const Interval x = call.terms[0].range, y = call.terms[1].range;
  if (y.low > 0) {
    return within(call, {std::floor(std::min(x.low / y.low, x.low / y.high)),
                         std::floor(std::max(x.high / y.low, x.high / y.high))});
  }
  return within(call, y.low == 0 ? x.joined({}) : Interval{-x.magnitude(), x.magnitude()});
}

Term modulo(const Call& call) {
  const Interval y = call.terms[1].range;
  return within(call, {std::min(y.low + 1, 0.0L), std::max(y.high - 1, 0.0L)});
}

bool is_whole_constant(const Term& term, int least, int most) {
  const long double value = term.range.low;
  return term.is_constant() && value >= least && value <= most && value == std::floor(value);
}

Term exponentiate(const Call& call) {
  const Term& base = call.terms[0];
  const long double exponent = call.terms[1].range.low;
  if (call.is_constant()) {
    const long double value = std::pow(base.range.low, exponent);
    return exponent < 0 ? Term::constant(static_cast<double>(value)) : call.folded(value);
  }
  if (call.terms[1].is_constant() && exponent == 0.5) return real_function(call.with("sqrt", {base}));
  const bool is_product =
      call.has_real() ? is_whole_constant(call.terms[1], 2, 4) : is_whole_constant(call.terms[1], 0, 16);
  if (!is_product) return real_function(call.with("pow", call.terms));
  const Interval range =
      Interval::around({std::pow(base.range.low, exponent), std::pow(base.range.high, exponent), 0});
  const DType type = call.has_real() ? call.real_type() : range.working_type();
  return call.gives(
      type,
      fmt::format("points::power<{}, {}>({})", kernel_type_of(type), static_cast<int>(exponent), base.code),
      range);
}

Term square(const Call& call) { return exponentiate(call.with("", {call.terms[0], Term::constant(2)})); }

Term absolute(const Call& call) {
  const Term& x = call.terms[0];
  if (call.is_constant()) return call.folded(std::abs(x.range.low));
  if (x.is_real()) return real_function(call);
  if (x.range.low >= 0) return x;
  const Interval range{0, x.range.magnitude()};
  return call.gives(range.working_type(),
                    fmt::format("points::magnitude<{}>({})", kernel_type_of(range.working_type()), x.code),
                    range);
}

Term signum(const Call& call) { return within(call, {call.terms[0].range.low < 0 ? -1.0L : 0.0L, 1}); }

Term extreme(const Call& call, bool is_largest) {
  Interval range = call.terms[0].range;
  for (const Term& term : call.terms) {
    range = is_largest ? Interval{std::max(range.low, term.range.low), std::max(range.high, term.range.high)}
                       : Interval{std::min(range.low, term.range.low), std::min(range.high, term.range.high)};
  }
  return call.is_all_bool() ? call.gives(DType::boolean, call.as_function(DType::boolean))
                            : within(call, range);
}

Term smallest(const Call& call) { return extreme(call, false); }
Term largest(const Call& call) { return extreme(call, true); }

Term clip(const Call& call) {
  const Term raised = largest(call.with("points::maximum", {call.terms[0], call.terms[1]}));
  return smallest(call.with("points::minimum", {raised, call.terms[2]}));
}

Term choose(const Call& call) {
  const std::string condition = call.numbers.code(call.terms[0], DType::boolean);
  Terms choices = {call.terms[1], call.terms[2]};
  // Numbers chosen for each element make an image, though the condition's own types do not count.
  choices[0].descent.precision =
      std::max(choices[0].descent.precision, std::min(call.terms[0].descent.precision, Precision::single));
  const Call choice = call.with("", choices);
  const DType type = choice.is_all_bool() ? DType::boolean : choice.common_type();
  return choice.gives(type, fmt::format("({} ? {})", condition, call.numbers.code(choices, type, " : ")),
                      choices[0].range.joined(choices[1].range));
}

Term compare(const Call& call) {
  // An integer is compared with a number such as 999.99999 as it was written.
  const auto is_rounded = [](const Term& term) {
    return term.is_real() && term.descent.precision == Precision::single;
  };
  const bool is_exact = call.has_real() && std::ranges::none_of(call.terms, is_rounded);
  return call.gives(DType::boolean, call.as_operator(is_exact ? DType::float64 : call.common_type()));
}

Term logical(const Call& call) { return call.gives(DType::boolean, call.as_operator(DType::boolean)); }
Term logical_not(const Call& call) { return call.gives(DType::boolean, call.as_function(DType::boolean)); }

void require_integers(const Call& call) {
  if (!call.has_real()) return;
  refuse_at(call.syntax.column,
            fmt::format("'{}' works on the bits of integers and booleans; {}", call.syntax.word,
                        call.syntax.word == "^" ? "write '**' for a power" : "put comparisons in brackets"));
}

Term bitwise(const Call& call) {
  require_integers(call);
  if (call.is_all_bool())
    return call.gives(DType::boolean, "static_cast<bool>" + call.as_operator(DType::boolean));
  const Interval x = call.terms[0].range, y = call.terms[1].range, both = x.joined(y);
  long double span = 1;
  while (span <= both.high || -span > both.low) span *= 2;
  Interval range{both.low < 0 ? -span : 0, span - 1};
  for (const Interval mask : {x, y}) {
    if (call.spelling == "&" && mask.low >= 0) range = {0, std::min(range.high, mask.high)};
  }
  // The bits that a narrower type drops do not reach the result.
  Terms operands = call.terms;
  for (Term& operand : operands) {
    if (!operand.is_constant()) operand.range = {};
  }
  const DType type = range.working_type();
  return call.gives(type, call.with(call.spelling, operands).as_operator(type), range);
}

Term invert(const Call& call) {
  require_integers(call);
  const Term& x = call.terms[0];
  if (x.is_bool()) return logical_not(call.with("!", call.terms));
  const Interval limits = Interval::of(x.stored_type());
  if (x.is_constant() || limits.low < 0) return subtract(call.with("-", {Term::constant(-1), x}));
  const DType type = x.stored_type();
  return call.gives(
      type, fmt::format("static_cast<{}>(~{})", kernel_type_of(type), call.numbers.code(x, type)), limits);
}

Terms with_power_of_two(const Call& call) {
  constexpr int most_bits = 62;
  require_integers(call);
  if (!is_whole_constant(call.terms[1], 0, most_bits))
    refuse_at(call.syntax.column,
              fmt::format("'{}' needs a number from 0 to {} on its right", call.syntax.word, most_bits));
  return {call.terms[0], Term::constant(std::int64_t{1} << static_cast<int>(call.terms[1].range.low))};
}

Term shift_left(const Call& call) { return multiply(call.with("*", with_power_of_two(call))); }

// A division has the same values, but takes many times as long.
Term shift_right(const Call& call) {
  const Interval x = call.terms[0].range;
  const long double divisor = with_power_of_two(call)[1].range.low;
  const Interval range{std::floor(x.low / divisor), std::floor(x.high / divisor)};
  if (call.is_constant()) return call.folded(range.low);
  const DType type = x.working_type();
  const auto bits = std::min<long double>(call.terms[1].range.low, 8 * size_of(type) - 1);
  const Terms operands = {call.terms[0], Term::constant(static_cast<std::int64_t>(bits))};
  return call.gives(type, call.with(">>", operands).as_operator(type), range);
}

struct Function {
  std::string_view name;
  int arguments;  // 0 for two or more.
  Term (*make)(const Call&);
  std::string_view spelling = {};  // In C++, if that is not the name.
};

constexpr Function functions[] = {
    {"+", 2, add},
    {"-", 2, subtract},
    {"*", 2, multiply},
    {"/", 2, divide},
    {"//", 2, floor_divide, "points::floor_divide"},
    {"%", 2, modulo, "points::modulo"},
    {"**", 2, exponentiate},
    {"<", 2, compare},
    {"<=", 2, compare},
    {">", 2, compare},
    {">=", 2, compare},
    {"==", 2, compare},
    {"!=", 2, compare},
    {"&", 2, bitwise},
    {"|", 2, bitwise},
    {"^", 2, bitwise},
    {"~", 1, invert},
    {"<<", 2, shift_left},
    {">>", 2, shift_right},
    {"and", 2, logical, "&&"},
    {"or", 2, logical, "||"},
    {"not", 1, logical_not, "!"},
    {"where", 3, choose},
    {"clip", 3, clip},
    {"min", 0, smallest, "points::minimum"},
    {"max", 0, largest, "points::maximum"},
    {"minimum", 2, smallest, "points::minimum"},
    {"maximum", 2, largest, "points::maximum"},
    {"fmin", 2, real_function},
    {"fmax", 2, real_function},
    {"abs", 1, absolute, "fabs"},
    {"sign", 1, signum, "points::sign"},
    {"negative", 1, negative, "-"},
    {"square", 1, square},
    {"power", 2, exponentiate},
    {"floor", 1, rounding},
    {"ceil", 1, rounding},
    {"trunc", 1, rounding},
    {"rint", 1, rounding},
    {"round", 1, rounding, "rint"},
    {"isnan", 1, real_test},
    {"isinf", 1, real_test},
    {"isfinite", 1, real_test},
    {"sqrt", 1, real_function},
    {"cbrt", 1, real_function},
    {"hypot", 2, real_function},
    {"exp", 1, real_function},
    {"exp2", 1, real_function},
    {"expm1", 1, real_function},
    {"log", 1, real_function},
    {"log2", 1, real_function},
    {"log10", 1, real_function},
    {"log1p", 1, real_function},
    {"sin", 1, real_function},
    {"cos", 1, real_function},
    {"tan", 1, real_function},
    {"arcsin", 1, real_function, "asin"},
    {"arccos", 1, real_function, "acos"},
    {"arctan", 1, real_function, "atan"},
    {"arctan2", 2, real_function, "atan2"},
    {"sinh", 1, real_function},
    {"cosh", 1, real_function},
    {"tanh", 1, real_function},
    {"arcsinh", 1, real_function, "asinh"},
    {"erf", 1, real_function},
};

[[noreturn]] void refuse_function(const Syntax& call) {
  std::vector<std::string> names;
  for (const Function& function : functions) {
    if (is_identifier(function.name)) names.emplace_back(function.name);
  }
  refuse_at(call.column, fmt::format("unknown function '{}'; {}", call.word, suggest(call.word, names)));
}

}  // namespace

Term apply_function(const Syntax& call, const Terms& arguments, bool is_precise, Numbers& numbers) {
  const auto* function = std::ranges::find(functions, call.word, &Function::name);
  if (function == std::end(functions)) refuse_function(call);
  if (function->arguments == 0 && arguments.size() < 2) {
    refuse_at(
        call.column,
        fmt::format("'{}' takes two or more values; image.range finds those of a whole image", call.word));
  }
  if (function->arguments != 0 && std::ssize(arguments) != function->arguments) {
    refuse_at(call.column, fmt::format("'{}' takes {} value{}, not {}", call.word, function->arguments,
                                       function->arguments == 1 ? "" : "s", arguments.size()));
  }
  return function->make({call, function->spelling.empty() ? function->name : function->spelling, arguments,
                         is_precise, numbers});
}

}  // namespace kiln::image::points
