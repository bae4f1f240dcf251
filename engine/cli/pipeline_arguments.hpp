// From the text of the command line to what the engine takes. Each refuses what is malformed.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "cli/commands.hpp"

namespace kiln::cli {

/// Also refuses a `--report` path that cannot be written.
Pipeline load(Engine& engine, const PipelineArguments& arguments, const std::optional<Target>& target);

RunOptions run_options(const PipelineArguments& arguments);

/// Opens `--device`, and says which one `auto` took and why.
std::unique_ptr<Device> open(Engine& engine, const PipelineArguments& arguments);

}  // namespace kiln::cli
