#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace kiln {

/// A preprocessor directive, with comments and line continuations taken out.
struct Directive {
  std::size_t begin = 0;  ///< The offset of its `#`.
  std::size_t end = 0;    ///< The offset of the newline that ends it, or of the text's end.
  int line = 0;
  std::string name;  ///< "include".
  std::string rest;  ///< "<cuda_fp16.h>".
  /// Inside an `#if` other than an include guard.
  bool conditional = false;
};

/// All directives of C++ source, whether or not their conditions hold; none from comments or strings.
std::vector<Directive> scan_directives(std::string_view source);

}  // namespace kiln
