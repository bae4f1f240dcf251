// Between a header's transforms and units, and an array's affine and spacings.
#pragma once

#include "formats/nifti/header.hpp"
#include "kiln/array.hpp"

namespace kiln::formats::nifti {

/// Gives `spec`, which has the header's axes, its affine, names, spacings and the attribute `space`.
void read_geometry(const Header& header, ArraySpec& spec);

void write_geometry(const ArraySpec& spec, Header& header);

}  // namespace kiln::formats::nifti
