// Reading the tuner's own messages and files.
#pragma once

#include <vector>

#include "kiln/error.hpp"
#include "kiln/value.hpp"

namespace kiln::tune {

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
