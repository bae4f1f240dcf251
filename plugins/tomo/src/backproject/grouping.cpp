#include "backproject/grouping.hpp"

#include <algorithm>
#include <cmath>
#include <kiln/error.hpp>

namespace kiln::tomo {

std::int64_t fractions_of(const ArraySpec& center, std::int64_t rows) {
  if (center.rank() == 0) return 1;
  const Value* fractions = find(center.attributes, "fractions");
  return fractions != nullptr ? std::clamp<std::int64_t>(fractions->as_int(), 1, rows) : rows;
}

std::int64_t group_room(const Step& step, std::int64_t rows, std::int64_t fractions) {
  return std::max<std::int64_t>(step.item_limit().value_or(rows) / fractions, 1);
}

Value::Map group_facts(const Step& step, int size, std::int64_t angles, std::int64_t rows,
                       std::int64_t fractions) {
  // A slab should hold a group of each fraction, so with several they stay small.
  constexpr std::int64_t largest_mixed_group = 32;
  const std::int64_t slices = rows / fractions;
  const std::int64_t group =
      std::min({slices, group_room(step, rows, fractions), fractions > 1 ? largest_mixed_group : slices});
  return {{"size", size}, {"angles", angles}, {"slices", slices}, {"group", group}};
}

std::vector<double> centers_of(const ArrayView& center, std::int64_t rows) {
  std::vector<double> centers(rows);
  for (std::int64_t row = 0; row < rows; ++row) {
    centers[row] = center.as<double>()[center.shape.empty() ? 0 : row];
    if (!(std::abs(centers[row]) < 1e6)) refuse("{} cannot be a centre of rotation", centers[row]);
  }
  return centers;
}

}  // namespace kiln::tomo
