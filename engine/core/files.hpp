#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace kiln {

/// The whole file. Refuses, with its path and the cause, one that cannot be read or has more than
/// `most_bytes`; a pipe or a device is not read further than that.
std::string read_file(const std::filesystem::path& path, std::size_t most_bytes = SIZE_MAX);

/// Writes under a random name in the same folder and renames, so that readers see all of it or none.
void write_file_atomically(const std::filesystem::path& path, std::string_view content);

/// A hidden name beside `path` that no other process or host will pick. It keeps the ending.
std::filesystem::path temporary_sibling(const std::filesystem::path& path);

/// The folder that holds bin/, lib/ and share/ of this build or installation.
const std::filesystem::path& install_prefix();

}  // namespace kiln
