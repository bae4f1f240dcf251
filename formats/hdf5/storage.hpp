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
  /// The name of the dataset, or of a source, if it has elements that were never written and no fill value.
  std::string unfinished = {};
  bool is_blank = false;  ///< It is unfinished, and nothing at all was written.
};

/// Refuses a dataset whose storage does not fit its shape, or that depends on a file or filter that is not
/// there. The library would put fill values in place of most of these. `name` is for messages. Expects a Lock
/// to be held.
Storage check_storage(hid_t dataset, const std::string& name);

}  // namespace kiln::formats::hdf5
