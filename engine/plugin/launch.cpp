#include "plugin/launch.hpp"

#include <cstring>

#include "core/named.hpp"
#include "kiln/error.hpp"

namespace kiln {
namespace {

template <class T>
T read_as(const Argument& argument) {
  T value;
  std::memcpy(&value, argument.data(), sizeof value);
  return value;
}

// What an expression sees of an argument; null for pointers and records.
Value to_value(const NamedArgument& given) {
  if (given.shape) return Value::List(given.shape->begin(), given.shape->end());
  const Argument& argument = given.value;
  if (argument.kind() == Argument::Kind::real) {
    return argument.size() == sizeof(float) ? read_as<float>(argument) : read_as<double>(argument);
  }
  if (argument.kind() != Argument::Kind::integer) return {};
  switch (argument.size()) {
    case 1:
      return read_as<std::uint8_t>(argument);
    case 2:
      return read_as<std::int16_t>(argument);
    case 4:
      return read_as<std::int32_t>(argument);
    default:
      return read_as<std::int64_t>(argument);
  }
}

Argument to_argument(const Formula& formula, const Value::Map& variables) {
  const Value value = formula.evaluate(variables);
  if (formula.expression.function() == "int32") return static_cast<std::int32_t>(value.as_int());
  if (formula.expression.function() == "float32") return static_cast<float>(value.as_number());
  if (value.is_bool()) return value.as_bool();
  if (value.is_int()) return value.as_int();
  if (!value.is_number()) refuse("{}", formula.where.describe("a kernel cannot take " + value.to_string()));
  return value.as_number();
}

}  // namespace

Launch prepare_launch(const Variant& variant, const std::vector<NamedArgument>& given, int processors) {
  Value::Map variables = variant.variables();
  if (find(variables, "processors") == nullptr) variables.emplace_back("processors", processors);
  // Arguments describe this slab, so they hide facts of the same name, which describe the whole array.
  for (const NamedArgument& argument : given) set(variables, argument.name, to_value(argument));

  const Kernel& kernel = *variant.kernel;
  Launch launch;
  for (std::size_t i = 0; i < kernel.grid.size(); ++i)
    launch.shape.grid.at(i) = kernel.grid[i].integer(variables);
  for (std::size_t i = 0; i < kernel.block.size(); ++i)
    launch.shape.block.at(i) = kernel.block[i].integer(variables);
  if (kernel.shared_bytes) launch.shape.shared_bytes = kernel.shared_bytes->integer(variables);
  for (const Formula& arg : kernel.args) {
    const NamedArgument* named = find_named(given, arg.expression.text());
    launch.arguments.push_back(named != nullptr ? named->value : to_argument(arg, variables));
  }
  if (variant.job->work) launch.work = variant.job->work->amount.evaluate(variables).as_number();
  return launch;
}

}  // namespace kiln
