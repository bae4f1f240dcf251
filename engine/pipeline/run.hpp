#pragma once

#include <cstddef>
#include <cstdint>

#include "crew/crew.hpp"
#include "device/device.hpp"
#include "pipeline/engine.hpp"
#include "pipeline/pipeline.hpp"
#include "pipeline/report.hpp"
#include "pipeline/slab_size.hpp"

namespace kiln {

struct RunOptions {
  std::size_t memory = 0;       ///< The cap on device memory; 0 for most of what is free.
  std::int64_t slab_items = 0;  ///< 0 to let the engine choose.
  bool resume = false;          ///< Go on from the progress that an earlier run recorded, if there is any.
  /// Those who share the run; null to work alone. Every member runs the same pipeline, on its own device.
  Crew* crew = nullptr;
  /// Arrays up to this size wait for later passes in files, from which a run can be resumed at little cost.
  std::size_t small_array_bytes = std::size_t{64} << 20;
  /// Fill outputs and scratch memory with NaNs before they are written, so that a missed element shows.
  bool poison = false;
  /// Upload and download slabs on the CPU too, so that a machine without a GPU can test those stages.
  bool force_copies = false;
  /// Interrupt the run each time it has recorded progress, so that a test can resume it from everywhere.
  bool keeps_stopping = false;
  bool takes_previews = false;  ///< Fill in `StepReport::previews`.
};

/// What a run may use on this device; with none, on one that has the memory asked for.
Budget budget_for(const Device* device, const RunOptions& options);

/// Puts every kernel of the pipeline, which must be planned for `target`, into the cache.
Report compile_pipeline(Engine& engine, const Pipeline& pipeline, const Target& target);

/// The pipeline must be planned for the device's target. Outputs get their names only if all of it succeeds.
/// In a crew, all members throw the same error, and only the lead's report is complete.
Report run_pipeline(Engine& engine, const Pipeline& pipeline, Device& device, const RunOptions& options);

/// Runs the passes up to the one that holds the last step, and keeps no output.
void rehearse_pipeline(Engine& engine, const Pipeline& pipeline, Device& device, const RunOptions& options);

}  // namespace kiln
