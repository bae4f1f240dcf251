// Reading and writing arrays in the format that a path's ending names.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "formats/array_reader.hpp"
#include "formats/array_writer.hpp"
#include "formats/flat_array.hpp"
#include "formats/png.hpp"

namespace kiln::formats {

enum class Format { npy, hdf5, tiff, tiff_folder, raw, png, nifti };

/// By the ending, in any letter case. A path with no ending or a final slash is a folder of TIFF files.
std::optional<Format> format_of(const std::filesystem::path& path);

struct ReadOptions {
  std::string dataset = {};            ///< In an HDF5 file; empty for the obvious one.
  std::optional<FlatLayout> raw = {};  ///< With this, the file is raw whatever its ending.
  bool is_sparse = false;              ///< Whether what was never written to an HDF5 dataset reads as zeros.
};

std::unique_ptr<ArrayReader> open_array(const std::filesystem::path& path, const ReadOptions& options = {});

struct WriteOptions {
  std::string dataset = {};  ///< In an HDF5 file; empty for the default.
  PreviewOptions preview = {};
};

/// Refuses an unknown ending, an array that the format cannot hold, and a path whose folder would be lost.
WritePlan plan_array_output(const std::filesystem::path& path, const ArraySpec& spec,
                            const WriteOptions& options = {});

}  // namespace kiln::formats
