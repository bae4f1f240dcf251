// Pipelines, run for a program that embeds the engine.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "call/call.hpp"
#include "pipeline/engine.hpp"
#include "pipeline/run.hpp"

namespace kiln {

/// Does `work` on another thread with an engine of its own, while this one watches for an interruption.
Report run_supervised(const std::vector<std::filesystem::path>& plugin_path,
                      const std::filesystem::path& cache_folder, const IsInterrupted& is_interrupted,
                      const std::function<Report(Engine&)>& work);

struct EmbeddedRun {
  std::filesystem::path pipeline;  ///< A file, or the name of one that comes with Kiln.
  Value::Map variables = {};
  std::string device = "auto";  ///< As `--device` takes it, lists included.
  RunOptions options = {};
  Value::Map sweeps = {};             ///< Lists of values, by STEP_ID.PARAMETER.
  std::filesystem::path report = {};  ///< A file to write, as `--report` does; or empty.
};

/// As `kiln run` does. Plugins and tuning results are read afresh.
Report run_embedded(const EmbeddedRun& run, const IsInterrupted& is_interrupted);

}  // namespace kiln
