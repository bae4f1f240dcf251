#include "points/formula.hpp"

#include <algorithm>
#include <cmath>
#include <kiln/error.hpp>
#include <kiln/text.hpp>
#include <numbers>

#include "points/functions.hpp"

namespace kiln::image::points {
namespace {

const Value::Map known_constants = {{"pi", std::numbers::pi}, {"inf", HUGE_VAL}, {"nan", std::nan("")},
                                    {"True", true},           {"False", false},  {"true", true},
                                    {"false", false}};

class Translator {
 public:
  Translator(const Step& step, const Formula& formula) : step_(step), formula_(formula) {}

  Term term_of(const Syntax& node) {
    if (node.kind == Syntax::Kind::number) return Term::constant(node.number);
    if (node.kind == Syntax::Kind::name) return named(node);
    Terms arguments;
    arguments.reserve(node.arguments.size());
    for (const Syntax& argument : node.arguments) arguments.push_back(term_of(argument));
    return apply_function(node, arguments, is_precise(), numbers);
  }

  Numbers numbers;

 private:
  [[nodiscard]] bool is_precise() const {
    return formula_.is_precise || (formula_.dtype && is_wide(*formula_.dtype));
  }

  [[nodiscard]] Term input(const std::string& port) const {
    const ArraySpec& spec = step_.input(port);
    Term term{.type = spec.dtype == DType::float16 ? DType::float32 : spec.dtype, .code = port};
    if (!term.is_real()) term.range = Interval::of(spec.dtype);
    if (spec.rank() > 0)
      term.descent = {is_wide(spec.dtype) ? Precision::wide : Precision::single, term.range};
    return term;
  }

  [[nodiscard]] Term named(const Syntax& node) const {
    const auto port = std::ranges::find(formula_.ports, node.word);
    if (port != formula_.ports.end() && step_.has_input(*port)) return input(*port);
    for (const Value::Map* constants : {&formula_.constants, &known_constants}) {
      if (const Value* value = find(*constants, node.word)) return Term::constant(*value);
    }
    if (port != formula_.ports.end())
      refuse_at(
          node.column,
          fmt::format("the input '{}' is not given; connect it under 'inputs', or in Python pass it", *port));
    refuse_at(node.column, fmt::format("'{}' is no input and is not among the 'constants'; {}", node.word,
                                       suggest(node.word, names())));
  }

  [[nodiscard]] std::vector<std::string> names() const {
    std::vector<std::string> known = formula_.ports;
    std::erase_if(known, [&](const std::string& port) { return !step_.has_input(port); });
    for (const Value::Map* constants : {&formula_.constants, &known_constants}) {
      for (const auto& [name, value] : *constants) known.push_back(name);
    }
    return known;
  }

  const Step& step_;
  const Formula& formula_;
};

// The first of those that the others are repeated over.
const ArraySpec& largest_input(const Step& step, const std::vector<std::string>& ports) {
  const auto extent = [](const ArraySpec& spec) {
    return std::pair(spec.rank(), spec.elements() == 0 ? INT64_MAX : spec.elements());
  };
  const ArraySpec* largest = &step.input(ports.at(0));
  for (const std::string& port : ports) {
    if (step.has_input(port) && extent(step.input(port)) > extent(*largest)) largest = &step.input(port);
  }
  return *largest;
}

}  // namespace

Plan plan_formula(Step& step, const Formula& formula) {
  Translator translator(step, formula);
  const Term term = translator.term_of(parse_expression(formula.text));
  ArraySpec result = largest_input(step, formula.ports);
  result.dtype = formula.dtype.value_or(term.stored_type());
  const std::string code = translator.numbers.code(term, term.type);
  return {.outputs = {{formula.output, result}},
          .element_wise = ElementWise{code, translator.numbers.arguments()}};
}

}  // namespace kiln::image::points
