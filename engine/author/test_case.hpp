// The cases of a plugin's tests/*.yaml. docs/testing-plugins.md describes each key.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "plugin/registry.hpp"

namespace kiln::author {

/// A file, what an operation makes, or else random numbers.
struct TestInput {
  std::filesystem::path file = {};
  std::optional<Shape> shape = {};
  std::optional<DType> dtype = {};
  std::vector<std::string> axes = {};
  std::vector<double> range = {};  ///< Empty, or the least and the greatest.
  std::optional<std::int64_t> seed = {};
  const Operation* maker = nullptr;
  Value::Map params = {};  ///< The maker's.

  /// Whether its shape is still to be made up.
  [[nodiscard]] bool is_open() const { return file.empty() && maker == nullptr && !shape; }
};

/// What an output must be: a file's content, an expression's value, or what another operation gives.
struct Expectation {
  std::filesystem::path file = {};
  std::optional<Formula> expression = {};
  const Operation* operation = nullptr;
  Value::Map params = {};
};

struct TestCase {
  const Operation* operation = nullptr;
  std::optional<Location> where = {};  ///< Unset if it is made up.
  std::map<std::string, TestInput> inputs = {};
  Value::Map params = {};
  std::map<std::string, Expectation> expected = {};
  std::optional<double> tolerance = {};
};

/// Whether a case must have this input.
inline bool is_required(const Port& port) { return !port.optional && port.from_operation.empty(); }

struct WrittenCases {
  std::vector<TestCase> cases;
  /// Those for which no case may be made up.
  std::vector<const Operation*> complete_operations;
};

/// Refuses with the place and cause of each mistake. The registry holds the plugin, and those it compares
/// with.
WrittenCases read_test_cases(Plugin& plugin, Registry& registry);

/// Takes a name with or without the plugin's. Refuses with a suggestion.
const Operation& find_operation(Plugin& plugin, const std::string& name);

}  // namespace kiln::author
