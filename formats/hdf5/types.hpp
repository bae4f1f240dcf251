// Element types, stored as h5py stores them. These functions expect a Lock to be held.
#pragma once

#include <bit>
#include <optional>

#include "formats/hdf5/library.hpp"
#include "kiln/dtype.hpp"

namespace kiln::formats::hdf5 {

/// The type to read `stored` as, if it holds numbers. Odd widths take the next wider type, long double
/// float64.
std::optional<DType> dtype_of(hid_t stored);

/// How `dtype` lies in memory. The parts of complex numbers are named as in `stored`, if that is given.
Handle memory_type(DType dtype, hid_t stored = H5I_INVALID_HID);

/// The byte order of `stored`, if nothing else sets it apart from `memory`.
std::optional<std::endian> plain_byte_order(hid_t stored, hid_t memory);

}  // namespace kiln::formats::hdf5
