#pragma once

#include <filesystem>

namespace kiln {

/// $KILN_CACHE_DIR, else $XDG_CACHE_HOME/kiln, else ~/.cache/kiln; empty if there is no home either.
std::filesystem::path default_cache_folder();

/// Creates the missing folders of `path` for this user alone, since what the cache holds is executed.
void create_private_folder(const std::filesystem::path& path);

}  // namespace kiln
