#pragma once

#include <string>

#include "formats/array_reader.hpp"
#include "formats/hdf5/library.hpp"

namespace kiln::formats::hdf5 {

/// How a dataset's elements are kept; for a virtual dataset, how those of its sources are.
struct Storage {
  Shape chunk;  ///< Empty if there are no chunks.
  bool is_filtered = false;
  Files files = {};  ///< Those of its sources or its external storage.
};

/// Refuses a dataset that depends on a file or filter that is not there. Left to itself, the library would
/// put fill values in place of most of these. `name` is for messages. Expects a Lock to be held.
Storage check_storage(hid_t dataset, const std::string& name);

}  // namespace kiln::formats::hdf5
