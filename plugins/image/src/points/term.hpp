// Typed pieces of C++ that compute part of an expression.
#pragma once

#include <kiln/plan.hpp>
#include <optional>
#include <string>
#include <vector>

#include "points/interval.hpp"

namespace kiln::image::points {

/// What real arithmetic on a value needs. The most demanding operand decides.
enum class Precision {
  weak,    ///< A number, or an input without axes. Among themselves they use float64.
  single,  ///< float32
  wide,    ///< float64
};

/// What a value inherits from the inputs that it is made of.
struct Descent {
  Precision precision = Precision::weak;
  Interval inputs = {};  ///< Spans the integer types among them.
};

struct Term {
  DType type = DType::float64;  ///< Of the code.
  std::string code = {};        ///< Empty for a constant, whose type is settled where it is used.
  Interval range = {};          ///< Of a bool or an integer; for any constant, its value.
  Descent descent = {};

  /// A bool, an integer or a real.
  static Term constant(const Value& value);

  [[nodiscard]] bool is_constant() const { return code.empty(); }
  [[nodiscard]] bool is_real() const { return is_floating(type); }
  [[nodiscard]] bool is_bool() const { return type == DType::boolean; }
  /// The type of an output that holds it.
  [[nodiscard]] DType stored_type() const;
};

using Terms = std::vector<Term>;

Descent descent_of(const Terms& terms);

/// Passes constants to the kernel as arguments, so that other values need no other kernel.
class Numbers {
 public:
  /// C++ for the term's value as a `type`.
  std::string code(const Term& term, DType type);
  /// The same for each, separated.
  std::string code(const Terms& terms, DType type, std::string_view separator);

  [[nodiscard]] const std::vector<std::pair<std::string, Argument>>& arguments() const { return arguments_; }

 private:
  std::string code_of_constant(long double value, DType type);

  std::vector<std::pair<std::string, Argument>> arguments_;
};

}  // namespace kiln::image::points
