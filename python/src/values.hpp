#pragma once

#include <nanobind/nanobind.h>

#include <string>
#include <string_view>

#include "kiln/value.hpp"

namespace kiln::python {
namespace nb = nanobind;

// Bytes that are not UTF-8, as in some files' names, survive the way there and back.
std::string text_of(nb::handle text);
nb::str to_str(std::string_view text);

/// Also takes paths, and the scalars and arrays of NumPy and its kin. Errors name `argument`.
Value to_value(nb::handle object, std::string_view argument);
nb::object from_value(const Value& value);

}  // namespace kiln::python
