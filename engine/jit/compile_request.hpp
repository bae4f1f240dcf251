#pragma once

#include <filesystem>
#include <string>

#include "device/target.hpp"
#include "kiln/value.hpp"

namespace kiln {

/// One variant of one kernel, for one target.
struct CompileRequest {
  std::string name;              ///< For people: "demo.scale".
  std::filesystem::path source;  ///< Absolute.
  std::filesystem::path root;    ///< The plugin's folder. Includes are sought beside the includer, then here.
  std::string entry;             ///< An `extern "C" __global__` function.
  Value::Map macros;             ///< Integers, booleans, float32 numbers and words.
  std::string macro_set;         ///< The set's name, if it has one, for messages.
  Target target;
  std::string generated = {};  ///< The text of <kiln/generated.cuh>.
};

}  // namespace kiln
