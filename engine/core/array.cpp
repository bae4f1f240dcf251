#include "kiln/array.hpp"

#include "kiln/error.hpp"
#include "kiln/text.hpp"

namespace kiln {

std::int64_t element_count(const Shape& shape) {
  // Leaves room to multiply by an element's size and to add such products.
  constexpr std::int64_t most = std::int64_t{1} << 54;
  std::int64_t count = 1;
  for (const std::int64_t size : shape) {
    if (size < 0 || __builtin_mul_overflow(count, size, &count) || count > most) {
      refuse("an array of shape {} is impossible", Value::list_of(shape).to_string());
    }
  }
  return count;
}

ArraySpec ArraySpec::of(DType dtype, const Shape& shape) {
  ArraySpec spec{dtype, {}};
  for (const std::int64_t size : shape) spec.axes.push_back({"", size});
  return spec;
}

Shape ArraySpec::shape() const {
  Shape sizes;
  for (const Axis& axis : axes) sizes.push_back(axis.size);
  return sizes;
}

std::int64_t ArraySpec::elements() const { return element_count(shape()); }
std::size_t ArraySpec::bytes() const { return elements() * size_of(dtype); }

std::size_t ArraySpec::row_bytes() const {
  if (!is_ragged || rank() < 2) fail("{} has no rows of lists", to_string());
  const Shape sizes = shape();
  return element_count({sizes.begin() + 2, sizes.end()}) * size_of(dtype);
}

std::optional<int> ArraySpec::find_axis(std::string_view name) const {
  for (int i = 0; i < rank(); ++i) {
    if (axes[i].name == name) return i;
  }
  return std::nullopt;
}

std::optional<int> ArraySpec::resolve_axis(const Value& axis) const {
  if (axis.is_string() && axis.as_string().empty()) return std::nullopt;
  if (const auto named = axis.is_string() ? find_axis(axis.as_string()) : std::nullopt) return named;
  // A parameter of the type `string` holds its number as text.
  const auto index = parse_int(axis.to_string());
  if (!index || *index < -rank() || *index >= rank()) return std::nullopt;
  return static_cast<int>(*index < 0 ? *index + rank() : *index);
}

std::string ArraySpec::to_string() const {
  std::vector<std::string> parts;
  parts.reserve(axes.size());
  for (const Axis& axis : axes) {
    parts.push_back((axis.name.empty() ? "" : axis.name + ": ") + std::to_string(axis.size));
  }
  return fmt::format("{}{} ({})", is_ragged ? "ragged " : "", name_of(dtype), join(parts));
}

std::int64_t ArrayView::elements() const { return element_count(shape); }
std::size_t ArrayView::bytes() const { return elements() * size_of(dtype); }

}  // namespace kiln
