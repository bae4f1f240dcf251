// JSON Schemas for the values in a step. Each also takes what may stand for any value: null, text that holds
// a variable, and {if, then, else}.
#pragma once

#include <map>
#include <string>

#include "plugin/param.hpp"

namespace kiln::cli {

/// A schema that refers to `path` under "definitions". It may be given further keys.
Value::Map schema_at(const std::string& path);

/// Gives references to the schemas that it makes, and makes one for all that are alike.
class ValueSchemas {
 public:
  Value::Map of_param(const Param& param);
  /// For a macro, whose words must match in case.
  Value::Map one_of(const Value::List& values);
  Value::Map list_of(const Value::Map& item);
  Value::Map one_or_list_of(const Value::List& values);
  /// With no other keys. If `may_be_named`, any text will do in its place.
  Value::Map mapping_of(const Value::Map& properties, bool may_be_named);

  [[nodiscard]] const Value::Map& definitions() const { return definitions_; }

 private:
  struct Allowed;

  Value::Map of_types(const Param& param, const std::vector<ParamType>& types);
  Value::Map define(const Allowed& allowed);

  std::map<std::string, std::string> names_;  // By the text of the schema.
  Value::Map definitions_;
};

}  // namespace kiln::cli
