// What an ArraySpec holds besides type and shape, as JSON in a dataset's attribute. docs/io.md gives the
// format.
#pragma once

#include <string>

#include "kiln/array.hpp"

namespace kiln::formats::hdf5 {

constexpr const char* description_attribute = "kiln";
/// Where HDF5's own convention keeps the names of axes.
constexpr const char* labels_attribute = "DIMENSION_LABELS";

std::string describe(const ArraySpec& spec);

/// Completes `spec`. `name` is for messages.
void apply_description(const std::string& description, const std::string& name, ArraySpec& spec);

}  // namespace kiln::formats::hdf5
