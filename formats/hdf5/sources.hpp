// The datasets that a virtual dataset takes its elements from. These functions expect a Lock to be held.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "formats/hdf5/library.hpp"

namespace kiln::formats::hdf5 {

/// A file as the virtual dataset calls it, and a path in that file.
using SourceName = std::pair<std::string, std::string>;

/// Those of mapping `index` in the creation properties: one, or for a pattern as many as there are.
std::vector<SourceName> sources_of(hid_t dataset, hid_t properties, std::size_t index);

std::optional<std::filesystem::path> find_source_file(hid_t dataset, const std::string& file);

}  // namespace kiln::formats::hdf5
