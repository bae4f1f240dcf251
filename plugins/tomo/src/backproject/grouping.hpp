// How many rows can share their geometry, by which the projectors of both directions choose their variants.
#pragma once

#include <cstdint>
#include <kiln/plan.hpp>
#include <vector>

namespace kiln::tomo {

/// How many different fractional parts the centres are expected to have. Only rows with the same share a
/// group.
std::int64_t fractions_of(const ArraySpec& center, std::int64_t rows);
/// The rows of one fraction that a slab can hold.
std::int64_t group_room(const Step& step, std::int64_t rows, std::int64_t fractions);
/// `size`, `angles`, `slices` (those that could share a group) and `group` (those that will).
Value::Map group_facts(const Step& step, int size, std::int64_t angles, std::int64_t rows,
                       std::int64_t fractions);

/// A centre for each of a slab's rows, from an array that holds one or one a row. Refuses wild values.
std::vector<double> centers_of(const ArrayView& center, std::int64_t rows);

}  // namespace kiln::tomo
