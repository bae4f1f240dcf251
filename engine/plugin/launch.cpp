#include "plugin/launch.hpp"

#include <algorithm>
#include <cstring>

#include "core/named.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"

namespace kiln {
namespace {

template <class T>
T read_as(const Argument& argument) {
  T value;
  std::memcpy(&value, argument.data(), sizeof value);
  return value;
}

template <class Signed>
Value read_integer(const Argument& argument) {
  if (argument.is_unsigned()) return read_as<std::make_unsigned_t<Signed>>(argument);
  return read_as<Signed>(argument);
}

// What an expression sees of an argument; null for pointers and records.
Value to_value(const NamedArgument& given) {
  if (given.shape) return Value::list_of(*given.shape);
  const Argument& argument = given.value;
  if (argument.kind() == Argument::Kind::real) {
    return argument.size() == sizeof(float) ? read_as<float>(argument) : read_as<double>(argument);
  }
  if (argument.kind() != Argument::Kind::integer) return {};
  switch (argument.size()) {
    case 1:
      return read_integer<std::int8_t>(argument);
    case 2:
      return read_integer<std::int16_t>(argument);
    case 4:
      return read_integer<std::int32_t>(argument);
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

LaunchRecipe::LaunchRecipe(const Variant& variant, int processors)
    : kernel_(variant.kernel), work_(variant.job->work ? &variant.job->work->amount : nullptr) {
  variables_ = variant.variables();
  if (find(variables_, "processors") == nullptr) variables_.emplace_back("processors", processors);
  const auto note_names = [&](const Formula& formula) {
    for (const std::string& name : formula.expression.names()) {
      if (!contains(names_, name)) names_.push_back(name);
    }
  };
  std::ranges::for_each(kernel_->grid, note_names);
  std::ranges::for_each(kernel_->block, note_names);
  if (kernel_->shared_bytes) note_names(*kernel_->shared_bytes);
  if (work_ != nullptr) note_names(*work_);
  // An argument that is only passed on needs no value.
  for (const Formula& arg : kernel_->args) {
    if (!is_identifier(arg.expression.text()) || find(variables_, arg.expression.text()) != nullptr)
      note_names(arg);
  }
}

Launch LaunchRecipe::prepare(const std::vector<NamedArgument>& given) const {
  Value::Map variables;
  variables.reserve(names_.size());
  for (const std::string& name : names_) {
    // Arguments describe this slab, so they hide facts of the same name, which describe the whole array.
    const auto argument = std::ranges::find(given.rbegin(), given.rend(), name, &NamedArgument::name);
    if (argument != given.rend()) {
      variables.emplace_back(name, to_value(*argument));
    } else if (const Value* value = find(variables_, name)) {
      variables.emplace_back(name, *value);
    }
  }
  try {
    return evaluate(given, variables);
  } catch (const Error&) {
    // Once more, so that the message can suggest any of the names.
    variables = variables_;
    for (const NamedArgument& argument : given) set(variables, argument.name, to_value(argument));
    return evaluate(given, variables);
  }
}

Launch LaunchRecipe::evaluate(const std::vector<NamedArgument>& given, const Value::Map& variables) const {
  Launch launch;
  for (std::size_t i = 0; i < kernel_->grid.size(); ++i)
    launch.shape.grid.at(i) = kernel_->grid[i].integer(variables);
  for (std::size_t i = 0; i < kernel_->block.size(); ++i)
    launch.shape.block.at(i) = kernel_->block[i].integer(variables);
  if (kernel_->shared_bytes) launch.shape.shared_bytes = kernel_->shared_bytes->integer(variables);
  launch.arguments.reserve(kernel_->args.size());
  for (const Formula& arg : kernel_->args) {
    const NamedArgument* named = find_named(given, arg.expression.text());
    launch.arguments.push_back(named != nullptr ? named->value : to_argument(arg, variables));
  }
  if (work_ != nullptr) launch.work = work_->evaluate(variables).as_number();
  return launch;
}

Launch prepare_launch(const Variant& variant, const std::vector<NamedArgument>& given, int processors) {
  return LaunchRecipe(variant, processors).prepare(given);
}

}  // namespace kiln
