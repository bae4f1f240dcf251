#pragma once

#include <memory>
#include <string>

#include "formats/array_reader.hpp"
#include "formats/hdf5/library.hpp"

namespace kiln::formats::hdf5 {

/// `name` is for messages. Expects a Lock to be held.
std::unique_ptr<ArrayReader> make_reader(Handle dataset, const std::string& name);

}  // namespace kiln::formats::hdf5
