// Previews are gathered as slabs pass, so they also show arrays that never reach a file or the host.
#pragma once

#include "crew/crew.hpp"
#include "device/device.hpp"
#include "pipeline/pipeline.hpp"
#include "pipeline/report.hpp"

namespace kiln {

/// Gives the report a blank preview for each of the step's outputs that has axes and is dense.
void begin_previews(StepReport& report, const PlannedStep& step);

/// Copies what `slab` holds of the preview's plane. `stream` is null for a slab in host memory.
void fill_in(Preview& preview, const ArraySpec& array, const ArrayView& slab, Stream* stream);

/// Adds the other members' parts to the lead's previews.
void gather_previews(Crew& crew, Report& report);

}  // namespace kiln
