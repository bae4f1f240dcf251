#pragma once

#include <memory>

#include "formats/hdf5/library_reader.hpp"

namespace kiln::formats::hdf5 {

/// A reader that takes a virtual dataset's elements straight from its sources, on any number of threads, if
/// it maps them box by box. It then takes `dataset` over. Expects a Lock to be held.
std::unique_ptr<ArrayReader> open_mosaic(Dataset& dataset);

}  // namespace kiln::formats::hdf5
