#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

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

/// Passes on the warnings that planning gave. Compiling and running do so themselves.
void warn_as_planned(Engine& engine, const Pipeline& pipeline);

/// Puts every kernel of the pipeline, which must be planned for `target`, into the cache.
Report compile_pipeline(Engine& engine, const Pipeline& pipeline, const Target& target);

/// The pipeline must be planned for the device's target. Outputs get their names only if all of it succeeds.
Report run_pipeline(Engine& engine, const Pipeline& pipeline, Device& device, const RunOptions& options);

/// Shares the run among devices of one architecture, with a thread for each. See `finish_together` for
/// `give_up`; without it, a member waits for the others however long they take.
Report run_pipeline(Engine& engine, const Pipeline& pipeline, const std::vector<Device*>& devices,
                    const RunOptions& options, const std::function<void(const std::string&)>& give_up = {});

/// One rank's part in a run. All throw the same error, and only the lead's report is complete.
Report run_pipeline(Engine& engine, const Pipeline& pipeline, Crew& ranks, Device& device,
                    const RunOptions& options);

/// What messages call the one who works on a device of a list.
std::string member_name(std::size_t member, const Device& device);

/// Runs the passes up to the one that holds the last step, and keeps no output.
void rehearse_pipeline(Engine& engine, const Pipeline& pipeline, Device& device, const RunOptions& options);

}  // namespace kiln
