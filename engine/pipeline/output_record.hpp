#pragma once

#include "pipeline/outputs.hpp"
#include "pipeline/pipeline.hpp"
#include "pipeline/report.hpp"

namespace kiln {

/// The content of OUTPUT.kiln.json: what is needed to understand an output, and to make it again.
RecordOf output_records(const Pipeline& pipeline, const Report& report);

}  // namespace kiln
