// NumPy's .npy files, versions 1 to 3.
#pragma once

#include <filesystem>
#include <memory>

#include "formats/array_reader.hpp"
#include "formats/array_writer.hpp"

namespace kiln::formats {

std::unique_ptr<ArrayReader> open_npy(const std::filesystem::path& path);
WritePlan plan_npy(const std::filesystem::path& path, const ArraySpec& spec);

}  // namespace kiln::formats
