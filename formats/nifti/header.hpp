// The bytes of a NIfTI header, in either version and byte order.
#pragma once

#include <array>
#include <bit>
#include <string>

#include "formats/gzip_file.hpp"

namespace kiln::formats::nifti {

/// The fields that Kiln uses, under the standard's names.
struct Header {
  std::array<double, 8> dim{};
  std::array<double, 8> pixdim{};
  double datatype = 0;
  double bitpix = 0;
  double vox_offset = 0;
  double scl_slope = 1;
  double scl_inter = 0;
  double xyzt_units = 0;
  double qform_code = 0;
  double sform_code = 0;
  std::array<double, 3> quatern{};
  std::array<double, 3> qoffset{};
  std::array<double, 12> srow{};
  std::endian byte_order = std::endian::native;
};

/// From the start of the file. `vox_offset` is then a whole number that lies past the header.
Header read_header(GzipReader& file);

/// All that precedes the voxels, in the machine's byte order. It is NIfTI-2 only where the sizes need that.
std::string encode_header(Header header);

}  // namespace kiln::formats::nifti
