#include "sampling/stretches.hpp"

#include <algorithm>
#include <string>

#include "formats/device_state.hpp"

namespace kiln::genetics {

void Stretches::run(Context& context) const {
  std::int64_t reached = 0;
  if (const std::optional<State> saved = context.saved_within_slab()) {
    reached = saved->get<std::int64_t>("reached");
    int index = 0;
    for (const DeviceBytes& part : changed(reached))
      formats::upload_bytes(context, part.data, saved->bytes(std::to_string(index++)));
  }
  while (reached < iterations) {
    const Range stretch{reached, std::min(reached + length, iterations)};
    advance(stretch);
    reached = stretch.end;
    if (reached < iterations && context.wants_save_within_slab()) {
      State state;
      state.put("reached", reached);
      int index = 0;
      for (const DeviceBytes& part : changed(reached))
        state.put_bytes(std::to_string(index++), formats::download_bytes(context, part.data, part.size));
      context.save_within_slab(state);
    }
    context.check_cancelled();
  }
}

}  // namespace kiln::genetics
