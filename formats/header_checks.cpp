#include "formats/header_checks.hpp"

#include <algorithm>
#include <cstdint>

#include "kiln/error.hpp"

namespace kiln::formats {

void check_shape(const std::string& name, const Shape& shape) {
  constexpr std::size_t most_axes = 64;
  if (shape.size() > most_axes) refuse("{} is damaged: it counts {} axes", name, shape.size());
  // An empty axis must not hide the sizes of the others.
  Shape sizes = shape;
  std::ranges::replace(sizes, 0, 1);
  try {
    element_count(sizes);
  } catch (const Error&) {
    refuse("{} is damaged: its shape {} is impossible", name, Value::list_of(shape).to_string());
  }
}

}  // namespace kiln::formats
