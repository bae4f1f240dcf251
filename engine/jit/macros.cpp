#include "jit/macros.hpp"

#include <cmath>
#include <limits>
#include <optional>

#include "kiln/error.hpp"
#include "kiln/text.hpp"

namespace kiln {
namespace {

// In parentheses, so that `x-VALUE` and `VALUE[i]` mean what they seem to.
std::string guard_sign(const std::string& literal) {
  return literal.starts_with('-') ? "(" + literal + ")" : literal;
}

std::string render_integer(std::int64_t value) {
  // The least integer has no literal, since its magnitude overflows.
  if (value == std::numeric_limits<std::int64_t>::min()) return fmt::format("({} - 1)", value + 1);
  return guard_sign(fmt::format("{}", value));
}

std::optional<std::string> render_float32(double value) {
  const auto rounded = static_cast<float>(value);
  if (!std::isfinite(rounded) || (rounded == 0 && value != 0)) return std::nullopt;
  const std::string digits = fmt::format("{}", rounded);  // The shortest that reads back exactly.
  return guard_sign(digits + (digits.find_first_of(".e") == std::string::npos ? ".0f" : "f"));
}

bool is_word(std::string_view text) {
  const std::size_t colons = text.find("::");
  if (colons == std::string_view::npos) return is_identifier(text);
  return is_identifier(text.substr(0, colons)) && is_identifier(text.substr(colons + 2));
}

std::optional<std::string> render(const Value& value) {
  if (value.is_bool()) return value.as_bool() ? "1" : "0";
  if (value.is_int()) return render_integer(value.as_int());
  if (value.is_number()) return render_float32(value.as_number());
  if (value.is_string() && is_word(value.as_string())) return value.as_string();
  return std::nullopt;
}

}  // namespace

bool names_source_file(const Value& macro) { return macro.is_string() && macro.as_string().starts_with('/'); }

std::map<std::string, std::string> render_macros(const CompileRequest& request) {
  std::map<std::string, std::string> rendered;
  for (const auto& [name, value] : request.macros) {
    if (!is_identifier(name)) refuse("kernel {}: '{}' cannot name a macro", request.name, name);
    if (names_source_file(value)) continue;
    const auto text = render(value);
    if (!text) {
      refuse("kernel {}: macro {} is '{}', but must be an integer, a boolean, a float32 number or a word",
             request.name, name, value.to_string());
    }
    if (!rendered.emplace(name, *text).second) refuse("kernel {}: macro {} is set twice", request.name, name);
  }
  return rendered;
}

std::string describe_macros(const Value::Map& macros) {
  std::vector<std::string> parts;
  parts.reserve(macros.size());
  for (const auto& [name, value] : macros) parts.push_back(name + "=" + value.to_string());
  return join(parts, " ");
}

}  // namespace kiln
