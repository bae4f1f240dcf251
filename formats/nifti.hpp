// NIfTI-1 and NIfTI-2 images in one file, plain or gzipped. docs/io.md gives the conventions.
#pragma once

#include <filesystem>
#include <memory>

#include "formats/array_reader.hpp"
#include "formats/array_writer.hpp"

namespace kiln::formats {

/// The array is (x, y, z, volume, ...) in C order, the reverse of the file's. Its affine gives RAS+ mm.
std::unique_ptr<ArrayReader> open_nifti(const std::filesystem::path& path);

/// Compresses if the name ends in .gz.
WritePlan plan_nifti(const std::filesystem::path& path, const ArraySpec& spec);

}  // namespace kiln::formats
