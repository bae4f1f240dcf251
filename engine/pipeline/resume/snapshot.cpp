#include "pipeline/resume/snapshot.hpp"

#include "kiln/json.hpp"
#include "pipeline/resume/packing.hpp"

namespace kiln {

State Snapshot::to_state() const {
  State state;
  state.put_bytes("task", task.pack());
  state.put_bytes("values", to_compact_json(values));
  put_list(state, "warnings", warnings);
  put_list(state, "outputs", outputs);
  if (end) state.put("end", *end);
  return state;
}

Snapshot Snapshot::from_state(const State& state) {
  return {State::unpack(state.bytes("task")), from_json(state.bytes("values")).as_map(),
          get_list(state, "warnings"), get_list(state, "outputs"),
          state.has("end") ? std::optional(state.get<std::int64_t>("end")) : std::nullopt};
}

std::string pack(const Snapshots& snapshots) {
  std::vector<std::string> entries;
  for (const auto& [step, snapshot] : snapshots) {
    State entry = snapshot.to_state();
    entry.put("step", step);
    entries.push_back(entry.pack());
  }
  State state;
  put_list(state, "snapshots", entries);
  return state.pack();
}

Snapshots unpack_snapshots(std::string_view packed) {
  Snapshots snapshots;
  for (const std::string& text : get_list(State::unpack(packed), "snapshots")) {
    const State entry = State::unpack(text);
    snapshots.emplace(entry.get<int>("step"), Snapshot::from_state(entry));
  }
  return snapshots;
}

}  // namespace kiln
