#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/yaml.hpp"
#include "kiln/value.hpp"

namespace kiln {

struct ParamType {
  enum class Scalar { boolean, int32, int64, float32, float64, string, input_path, output_path, any };

  Scalar scalar;
  bool is_list = false;

  [[nodiscard]] std::string to_string() const;
};

/// A parameter of an operation, as its manifest declares it.
struct Param {
  std::string name;
  std::string summary;
  std::string unit;
  std::vector<ParamType> types;  ///< The first that fits is taken.
  std::vector<std::string> choices;
  std::optional<double> min;
  std::optional<double> max;
  std::optional<Node> fallback;
  bool optional = false;
  std::optional<std::size_t> length = {};  ///< Of a list.
  std::vector<std::string> endings = {};   ///< Of a path, in lower case; empty for any.

  [[nodiscard]] bool is_required() const { return !optional && !fallback; }
  [[nodiscard]] bool names_outputs() const;
  /// For messages and help: "a number from 0 to 1, or auto".
  [[nodiscard]] std::string describe_type() const;
};

Param read_param(const Node::Entry& entry, Diagnostics& diagnostics);

struct ParamValue {
  Value value;
  std::vector<std::filesystem::path> input_paths = {};
  std::vector<std::filesystem::path> output_paths = {};
};

/// Checks `node` against the declaration. Relative input paths start at the folder of the file that holds
/// them; output paths, and all paths from the command line, start at the working folder.
std::optional<ParamValue> read_param_value(const Param& param, const Node& node, Diagnostics& diagnostics);

}  // namespace kiln
