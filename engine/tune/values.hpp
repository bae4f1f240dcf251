// Reading the tuner's own messages and files.
#pragma once

#include <string_view>
#include <vector>

#include "kiln/error.hpp"
#include "kiln/value.hpp"

namespace kiln::tune {

inline const Value& field(const Value& map, std::string_view name) {
  const Value* value = find(map.as_map(), name);
  if (value == nullptr) fail("the field '{}' is missing", name);
  return *value;
}

template <class T>
Value::List list_of(const std::vector<T>& items) {
  return {items.begin(), items.end()};
}

inline std::vector<double> numbers_of(const Value& list) {
  std::vector<double> numbers;
  for (const Value& item : list.as_list()) numbers.push_back(item.as_number());
  return numbers;
}

}  // namespace kiln::tune
