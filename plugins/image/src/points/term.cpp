#include "points/term.hpp"

#include <algorithm>
#include <bit>
#include <kiln/error.hpp>
#include <kiln/text.hpp>

namespace kiln::image::points {

Term Term::constant(const Value& value) {
  if (value.is_bool())
    return {.type = DType::boolean, .range = Interval::around({value.as_bool() ? 1.0L : 0.0L})};
  if (!value.is_int()) return {.range = {value.as_number(), value.as_number()}};
  const Interval range = Interval::around({static_cast<long double>(value.as_int())});
  return {.type = range.working_type(), .range = range};
}

DType Term::stored_type() const {
  if (is_real() || is_bool()) return type;
  return range.joined(descent.inputs).stored_type();
}

Descent descent_of(const Terms& terms) {
  Descent descent;
  for (const Term& term : terms)
    descent = {std::max(descent.precision, term.descent.precision),
               descent.inputs.joined(term.descent.inputs)};
  return descent;
}

std::string Numbers::code(const Term& term, DType type) {
  if (term.is_constant()) return code_of_constant(term.range.low, type);
  if (term.type == type) return term.code;
  const bool is_exact = is_floating(type) || type == DType::boolean || term.range.fits(type);
  return fmt::format("{}<{}>({})", is_exact ? "static_cast" : "kiln::convert", kernel_type_of(type),
                     term.code);
}

std::string Numbers::code(const Terms& terms, DType type, std::string_view separator) {
  std::vector<std::string> parts;
  parts.reserve(terms.size());
  for (const Term& term : terms) parts.push_back(code(term, type));
  return join(parts, separator);
}

std::string Numbers::code_of_constant(long double value, DType type) {
  constexpr std::size_t most_arguments = 16;
  if (type == DType::boolean) return value != 0 ? "true" : "false";
  const auto real = static_cast<double>(value);
  const auto whole = is_floating(type) ? 0 : static_cast<std::int64_t>(value);
  std::string code = fmt::format("number_{}", arguments_.size());
  if (arguments_.size() == most_arguments) {
    const auto bits =
        is_floating(type) ? std::bit_cast<std::uint64_t>(real) : static_cast<std::uint64_t>(whole);
    code = fmt::format("__builtin_bit_cast({}, {:#x}ULL)", is_floating(type) ? "double" : "int64_t", bits);
  } else if (is_floating(type)) {
    arguments_.emplace_back(code,
                            type == DType::float32 ? Argument(static_cast<float>(real)) : Argument(real));
  } else {
    arguments_.emplace_back(code, whole);
  }
  return fmt::format("static_cast<{}>({})", kernel_type_of(type), code);
}

}  // namespace kiln::image::points
