#pragma once

#include <functional>
#include <kiln/task.hpp>
#include <vector>

namespace kiln::tomo {

/// A task whose state is nothing but what some of its members have counted.
class CountingTask : public Task {
 public:
  State save(const Slab& /*whole_ports*/) final {
    State state;
    for (const Part& part : parts_) part.save(state);
    return state;
  }

  void restore(const State& state, const Slab& /*whole_ports*/) final {
    for (const Part& part : parts_) part.restore(state);
  }

 protected:
  /// Call it in the constructor, with each member that has a `save` and a `restore` as `RepairCounters` does.
  template <class Member>
  void keep_counts_of(Member& member) {
    parts_.push_back({[&member](State& state) { member.save(state); },
                      [&member](const State& state) { member.restore(state); }});
  }

 private:
  struct Part {
    std::function<void(State&)> save;
    std::function<void(const State&)> restore;
  };
  std::vector<Part> parts_;
};

}  // namespace kiln::tomo
