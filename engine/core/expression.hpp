#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "kiln/value.hpp"

namespace kiln {

/// A constraint or a launch size, in C's notation. An array appears in it as the list of its sizes.
class Expression {
 public:
  struct Term;

  /// Refuses text that is not an expression.
  explicit Expression(std::string_view text);

  [[nodiscard]] const std::string& text() const { return text_; }
  /// The variables that it uses.
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  /// The outermost function's name, if the whole expression is a call.
  [[nodiscard]] std::string_view function() const;

  /// Refuses unknown names, wrong types, overflow and division by zero.
  [[nodiscard]] Value evaluate(const Value::Map& variables) const;
  [[nodiscard]] std::int64_t integer(const Value::Map& variables) const;
  [[nodiscard]] bool holds(const Value::Map& variables) const;

 private:
  std::string text_;
  std::vector<std::string> names_;
  std::shared_ptr<const Term> root_;
};

struct Expression::Term {
  enum class Kind { constant, variable, operation, call };

  Kind kind;
  std::string name = {};  ///< Of the variable, operator or function.
  Value constant = {};
  std::vector<Term> operands = {};
};

}  // namespace kiln
