// The text of an expression, in Python's notation, as a tree.
#pragma once

#include <kiln/value.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace kiln::image::points {

struct Syntax {
  enum class Kind { number, name, call };

  Kind kind = Kind::number;
  /// A name, a function or an operator. A minus sign with one argument is the function "negative".
  std::string word = {};
  Value number = {};
  int column = 0;  ///< From 1.
  std::vector<Syntax> arguments = {};
  int depth = 1;
  int size = 1;  ///< Counts this node and all below it.
  bool is_bracketed = false;
};

/// Refuses text that is no expression, or is too long or too deeply nested to compile.
Syntax parse_expression(std::string_view text);

[[noreturn]] void refuse_at(int column, const std::string& message);

}  // namespace kiln::image::points
