// From the text of the command line to what the engine takes. Each refuses what is malformed.
#pragma once

#include <optional>

#include "cli/commands.hpp"

namespace kiln::cli {

PipelineRequest request_for(const PipelineArguments& arguments, const std::optional<Target>& target);

/// Uses the tuning results of the named device, or without a name those of any device of the target.
Pipeline load(Engine& engine, const PipelineArguments& arguments, const std::optional<Target>& target,
              const std::string& device_name = "");

/// Of `--arch`.
Target parse_arch(const std::string& text);

/// "500ms", "60s", "5m", "1h", or a number of seconds.
double parse_duration(std::string_view option, std::string_view text);

RunOptions run_options(const PipelineArguments& arguments);

}  // namespace kiln::cli
