// The options of `kiln compile` that are for the authors of kernels.
#pragma once

#include <filesystem>

#include "cli/commands.hpp"

namespace kiln::cli {

/// Applies `--step`, which leaves the other steps without kernels, and `--macro`.
void choose_kernels(Pipeline& pipeline, const PipelineArguments& arguments, const Target& target);

/// Gives each kernel a folder in `folder`, and prints its resource use.
void dump_kernels(Engine& engine, const Pipeline& pipeline, const Target& target,
                  const std::filesystem::path& folder);

}  // namespace kiln::cli
