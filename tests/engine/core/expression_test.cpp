#include "core/expression.hpp"

#include <cmath>
#include <random>

#include "support/fixtures.hpp"

namespace kiln::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const Value::Map known_names = {
    {"N", 12}, {"half", 0.5}, {"on", true}, {"MODE", "near"}, {"image", Value::List{3, 4, 5}}};

Value evaluate(const std::string& text) { return Expression(text).evaluate(known_names); }

TEST(Expression, EvaluatesAsCWould) {
  const Value::Map cases = {
      {"7 / 2", 3},
      {"-7 / 2", -3},
      {"-7 % 3", -1},
      {"7 / 2.0", 3.5},
      {"1e-1*20", 2.0},
      {"010", 10},
      {"N * half", 6.0},
      {"on + on", 2},
      {"1 << 2 + 1", 8},
      {"1 < 2 == 1", true},
      {"0 ? 1 : 0 ? 2 : 3", 3},
      {"MODE == 'near' ? 'fast' : \"exact\"", "fast"},
      {"N == 0 && 1 / 0", false},
      {"on || 1 / 0", true},
      {"round_up(N, 5)", 15},
      {"abs(-half)", 0.5},
      {"sqrt(N)", 3},
      {"sqrt(2.25)", 1.5},
      {"pow(2, -1) + floor(-half)", -0.5},
      {"exp(1) - log(N)", std::exp(1) - std::log(12)},
      {"sin(1) + 2 * cos(1) + 4 * tanh(1)", std::sin(1) + 2 * std::cos(1) + 4 * std::tanh(1)},
      {"int32(2.9)", 2},
      {"float32(0.1)", static_cast<double>(0.1F)},
      {"size(image) + rank(image)", 63},
      {"shape(image, 0) * 10 + shape(image, -1)", 35}};
  for (const auto& [text, expected] : cases) {
    EXPECT_EQ(evaluate(text), expected) << text;
    EXPECT_EQ(evaluate(text).is_int(), expected.is_int()) << text;
  }
}

TEST(Expression, RefusesWithItsTextAndTheCause) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "a number or a name at the end"},
      {"N +", "at the end"},
      {"(N", "expected ')'"},
      {"N N", "an operator before 'N'"},
      {"N = 1", "an operator"},
      {"2x", "a number or a name"},
      {"'open", "expected '''"},
      {"min(1)", "expected ','"},
      {"ceildiv(1, 2)", "did you mean 'ceil_div'?"},
      {"imag", "did you mean 'image'?"},
      {"N / 0", "division by zero"},
      {"half / 0", "division by zero"},
      {"ceil_div(N, 0)", "division by zero"},
      {"9223372036854775807 + 1", "64 bits"},
      {"(-9223372036854775807 - 1) / -1", "64 bits"},
      {"N << 62", "64 bits"},
      {"1 << 64", "cannot shift"},
      {"int32(1 << 31)", "32 bits"},
      {"half % 2", "an integer"},
      {"MODE + 1", "a number"},
      {"shape(image, 3)", "no axis 3"}};
  for (const auto& entry : cases) {
    const std::string message = error_of([&] { evaluate(entry.first); });
    EXPECT_THAT(message, HasSubstr("'" + entry.first + "'"));
    EXPECT_THAT(message, HasSubstr(entry.second));
  }
}

TEST(Expression, ListsItsVariablesAndOutermostFunction) {
  EXPECT_THAT(Expression("min(a, b) + a + true + 'c'").names(), ElementsAre("a", "b"));
  EXPECT_EQ(Expression("int32(a + 1)").function(), "int32");
  EXPECT_EQ(Expression("int32(a) + 1").function(), "");
}

/// An expression with no more parentheses than C's precedence asks for, and its value by C++ arithmetic.
struct Drawn {
  std::string text;
  std::int64_t value;
  int precedence;

  [[nodiscard]] std::string within(int outer) const { return precedence < outer ? "(" + text + ")" : text; }
};

Drawn draw(std::mt19937& random, int depth) {
  if (depth == 0) {
    const auto value = static_cast<std::int64_t>(random() % 19) - 9;
    return {std::to_string(value), value, 9};
  }
  const Drawn left = draw(random, depth - 1);
  const Drawn right = draw(random, static_cast<int>(random() % depth));
  const std::int64_t a = left.value;
  const std::int64_t b = right.value;
  const auto infix = [&](const std::string& name, int precedence, std::int64_t value) {
    return Drawn{left.within(precedence) + " " + name + " " + right.within(precedence + 1), value,
                 precedence};
  };
  const auto call = [&](const std::string& name, std::int64_t value) {
    return Drawn{name + "(" + left.text + "," + right.text + ")", value, 9};
  };
  std::vector<Drawn> choices = {infix("||", 1, a != 0 || b != 0),
                                infix("&&", 2, a != 0 && b != 0),
                                infix("==", 3, a == b),
                                infix("!=", 3, a != b),
                                infix("<", 4, a < b),
                                infix("<=", 4, a <= b),
                                infix(">", 4, a > b),
                                infix(">=", 4, a >= b),
                                infix("+", 6, a + b),
                                infix("-", 6, a - b),
                                infix("*", 7, a * b),
                                call("min", std::min(a, b)),
                                call("max", std::max(a, b)),
                                {"!" + left.within(8), a == 0, 8},
                                {"-" + left.within(8), -a, 8},
                                {left.within(1) + " ? 5 : " + right.text, a != 0 ? 5 : b, 0}};
  if (b != 0) {
    const auto ceiling =
        static_cast<std::int64_t>(std::ceil(static_cast<double>(a) / static_cast<double>(b)));
    choices.insert(choices.end(), {infix("/", 7, a / b), infix("%", 7, a % b), call("ceil_div", ceiling)});
  }
  if (b >= 0 && b < 3) choices.insert(choices.end(), {infix("<<", 5, a << b), infix(">>", 5, a >> b)});
  return choices[random() % choices.size()];
}

TEST(Expression, AgreesWithCppOnRandomIntegerArithmetic) {
  std::mt19937 random(1);
  for (int i = 0; i < 3000; ++i) {
    const Drawn drawn = draw(random, 4);
    ASSERT_EQ(Expression(drawn.text).integer({}), drawn.value) << drawn.text;
  }
}

}  // namespace
}  // namespace kiln::test
