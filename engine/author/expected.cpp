#include "author/expected.hpp"

#include <algorithm>
#include <cmath>

#include "core/named.hpp"
#include "kiln/error.hpp"
#include "tune/candidate.hpp"

namespace kiln::author {
namespace {

bool ends_with(const Shape& shape, const Shape& end) {
  return end.size() <= shape.size() && std::equal(end.rbegin(), end.rend(), shape.rbegin());
}

// As an element-wise operation stores a result: an integer is the nearest one within its type's range.
double as_stored(double number, DType dtype) {
  if (is_floating(dtype) || is_complex(dtype)) return number;
  if (dtype == DType::boolean) return number != 0 ? 1 : 0;
  if (std::isnan(number)) return 0;
  const double count = std::ldexp(1, 8 * static_cast<int>(size_of(dtype)));
  const double least = name_of(dtype).starts_with('u') ? 0 : -count / 2;
  return std::clamp(std::rint(number), least, least + count - 1);
}

SmallArray evaluate_everywhere(const Expression& expression, const StagedCase& staged,
                               const ArraySpec& output) {
  Value::Map variables;
  std::vector<std::vector<double>> inputs;
  for (const auto& [port, array] : staged.inputs) {
    if (!contains(expression.names(), port)) continue;
    if (is_complex(array.dtype) || !ends_with(output.shape(), array.shape))
      refuse("an expression takes real inputs with the output's shape or its last axes, unlike '{}'", port);
    variables.emplace_back(port, 0.0);
    inputs.push_back(array.numbers());
  }
  for (const auto& param : staged.pipeline.steps.back().params) variables.push_back(param);
  std::vector<double> numbers(output.elements());
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    for (std::size_t input = 0; input < inputs.size(); ++input)
      variables[input].second = inputs[input][i % inputs[input].size()];
    const Value value = expression.evaluate(variables);
    numbers[i] =
        as_stored(value.is_bool() ? static_cast<double>(value.as_bool()) : value.as_number(), output.dtype);
  }
  return SmallArray::of(output.shape(), numbers);
}

// The port of that name, or else the one at the same place.
const Port& counterpart(const std::string& name, const std::vector<Port>& own,
                        const std::vector<Port>& others) {
  if (const Port* namesake = find_named(others, name)) return *namesake;
  const auto place = static_cast<std::size_t>(find_named(own, name) - own.data());
  if (place >= others.size()) refuse("it has no port that corresponds to '{}'", name);
  return others[place];
}

SmallArray output_of_other(Stand& stand, const TestCase& settled, const std::string& port) {
  const Expectation& expectation = settled.expected.at(port);
  const Operation& own = *settled.operation;
  const Operation& other = *expectation.operation;
  TestCase twin{.operation = &other, .params = expectation.params};
  for (const auto& [name, input] : settled.inputs)
    twin.inputs[counterpart(name, own.inputs, other.inputs).name] = input;
  for (const auto& [name, value] : settled.params) {
    if (find_named(other.params, name) != nullptr && find(twin.params, name) == nullptr)
      set(twin.params, name, value);
  }
  const StagedCase staged = stand.set_up(twin);
  const Target target = stand.device().target();
  PlannedStep step = staged.pipeline.steps.back();
  if (!step.ragged_ports().empty()) refuse("it has ragged ports");
  if (!step.variants.empty())
    step = tune::Space(staged.pipeline, staged.step(), *step.variants[0].job, target).plan_reference();
  Stand::Outcome outcome = stand.run(staged, tune::make_runnable(step, stand.engine().jit(), target), {});
  if (!outcome.measurement.is_correct()) fail("{}", outcome.measurement.reason);
  return std::move(outcome.outputs.at(counterpart(port, own.outputs, other.outputs).name));
}

}  // namespace

SmallArrays expected_outputs(Stand& stand, const TestCase& settled, const StagedCase& staged) {
  SmallArrays outputs;
  for (const auto& [port, expectation] : settled.expected) {
    try {
      if (expectation.expression) {
        outputs[port] = evaluate_everywhere(expectation.expression->expression, staged,
                                            staged.pipeline.spec({staged.step(), port}));
      } else {
        outputs[port] = expectation.operation ? output_of_other(stand, settled, port)
                                              : stand.read_array(expectation.file);
      }
    } catch (const Error& error) {
      throw Error(error.status(),
                  fmt::format("{} gives no expected '{}': {}", describe(expectation), port, error.what()));
    }
  }
  return outputs;
}

std::string describe(const Expectation& expectation) {
  if (expectation.expression)
    return fmt::format("the expression '{}'", expectation.expression->expression.text());
  return expectation.operation ? expectation.operation->name
                               : "the file " + expectation.file.filename().string();
}

}  // namespace kiln::author
