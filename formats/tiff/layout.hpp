// The tags of an uncompressed TIFF file, which all come before its elements. libtiff writes a page's tags
// after its strips, so it cannot lay out a file for several writers.
#pragma once

#include <cstdint>
#include <string>

#include "kiln/array.hpp"

namespace kiln::formats::tiff {

/// The value of the tag SampleFormat for a type.
std::uint16_t sample_format(DType dtype);

/// All that precedes the packed elements of an image or volume, in the machine's byte order. Each page is one
/// strip. It is BigTIFF only where the size needs that.
std::string encode_tags(DType dtype, const Shape& shape);

}  // namespace kiln::formats::tiff
