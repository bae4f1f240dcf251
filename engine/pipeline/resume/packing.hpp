// Lists within a `State`, and states in files.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kiln/state.hpp"

namespace kiln {

void put_list(State& state, std::string_view name, const std::vector<std::string>& entries);
std::vector<std::string> get_list(const State& state, std::string_view name);

/// Readers see all of the file or none.
void write_state(const std::filesystem::path& path, const State& state);
/// Unset if the file is absent or damaged. Refuses one of a later format.
std::optional<State> read_state(const std::filesystem::path& path);

}  // namespace kiln
