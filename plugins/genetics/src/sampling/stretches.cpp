#include "sampling/stretches.hpp"

#include <algorithm>
#include <kiln/device_state.hpp>

namespace kiln::genetics {

void Stretches::run(Context& context) const {
  std::int64_t reached = 0;
  if (const std::optional<State> saved = context.saved_within_slab()) {
    reached = saved->get<std::int64_t>("iterations");
    for (const DeviceBytes& part : changed(reached))
      restore_memory(context, *saved, part.name, part.data, part.size);
  }
  while (reached < iterations) {
    const Range stretch{reached, std::min(reached + length, iterations)};
    advance(stretch);
    reached = stretch.end;
    if (reached < iterations && context.wants_save_within_slab()) {
      State state;
      state.put("iterations", reached);
      for (const DeviceBytes& part : changed(reached))
        save_memory(context, state, part.name, part.data, part.size);
      context.save_within_slab(state);
    }
    context.check_cancelled();
  }
}

}  // namespace kiln::genetics
