// The files that a task writes, and how it takes them up again in a run that is resumed.
#pragma once

#include <cstdint>
#include <filesystem>

#include "formats/binary_file.hpp"
#include "kiln/task.hpp"

namespace kiln::formats {

/// Where the task writes the output that the user calls `path`.
Destination stage(Context& context, const std::filesystem::path& path);

/// Drops all but the first `bytes` of a file that is being written. Refuses one that has fewer.
void cut_back(const BinaryFile& file, std::int64_t bytes);

}  // namespace kiln::formats
