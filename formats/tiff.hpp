// TIFF files and folders of them. In a build without libtiff, those that read refuse and say so.
#pragma once

#include <filesystem>
#include <memory>

#include "formats/array_reader.hpp"
#include "formats/array_writer.hpp"

namespace kiln::formats {

/// One page is (row, column). Several are stacked along a first axis, or along those that the file describes.
std::unique_ptr<ArrayReader> open_tiff(const std::filesystem::path& path);
/// Stacks the pages of the folder's TIFF files, in the natural order of their names.
std::unique_ptr<ArrayReader> open_tiff_folder(const std::filesystem::path& folder);
/// Stacks the pages of one or more files, in the order given. `name` is for messages.
std::unique_ptr<ArrayReader> open_tiff_files(const std::string& name,
                                             const std::vector<std::filesystem::path>& paths);

/// An uncompressed page for each slice; BigTIFF from 4 GiB on.
WritePlan plan_tiff(const std::filesystem::path& path, const ArraySpec& spec);
/// A file for each slice. Refuses to replace a folder that holds anything else.
WritePlan plan_tiff_folder(const std::filesystem::path& folder, const ArraySpec& spec);

}  // namespace kiln::formats
