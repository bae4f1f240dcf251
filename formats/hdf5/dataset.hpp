#pragma once

#include <memory>
#include <string>

#include "formats/array_reader.hpp"
#include "formats/hdf5.hpp"
#include "formats/hdf5/library.hpp"

namespace kiln::formats::hdf5 {

/// `name` is for messages. Expects a Lock to be held, and `path` to lead to an object.
std::unique_ptr<ArrayReader> open_dataset(hid_t file, const std::string& path, const std::string& name,
                                          Unwritten unwritten);

}  // namespace kiln::formats::hdf5
