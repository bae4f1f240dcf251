#pragma once

#include <kiln/task.hpp>
#include <string_view>
#include <vector>

namespace kiln::tract {

/// Launches `job` with the further arguments `points`, `offsets` and `count`, unless there are no
/// streamlines.
inline void launch_over(Context& context, std::string_view job, const RaggedView& streamlines,
                        std::vector<NamedArgument> arguments) {
  if (streamlines.lists == 0) return;
  arguments.insert(
      arguments.end(),
      {{"points", streamlines.data}, {"offsets", streamlines.offsets}, {"count", streamlines.lists}});
  context.launch(job, arguments);
}

}  // namespace kiln::tract
