// The engine's records as plain values, for the package's Python half.
#pragma once

#include "kiln/array.hpp"
#include "plugin/manifest.hpp"

namespace kiln::python {

Value describe(const Manifest& manifest);

/// With the keys of `kiln.Metadata`.
Value describe(const ArraySpec& spec);
ArraySpec spec_from(const Value& description, const Shape& shape);
/// Whether it says more than a type and a shape.
bool has_metadata(const ArraySpec& spec);

}  // namespace kiln::python
