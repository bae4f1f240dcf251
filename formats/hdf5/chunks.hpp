#pragma once

#include <memory>

#include "formats/hdf5/library_reader.hpp"

namespace kiln::formats::hdf5 {

/// A reader that fetches and decodes chunks outside the library's lock, if the dataset allows that. It then
/// takes `dataset` over. Expects a Lock to be held.
std::unique_ptr<ArrayReader> open_chunks(Dataset& dataset);

}  // namespace kiln::formats::hdf5
