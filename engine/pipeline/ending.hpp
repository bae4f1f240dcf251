#pragma once

#include <cstdint>
#include <map>

#include "pipeline/pass.hpp"

namespace kiln {

/// Where each step of a pass stops, once tasks have called `Context::end_at`. A step stops when it has asked
/// to, when all its cut inputs have run dry, or when all that read it have stopped.
class Ending {
 public:
  /// `stored` has the ends of the ragged arrays that come from earlier passes.
  Ending(const Pipeline& pipeline, const Pass& pass, std::map<PortId, std::int64_t> stored);

  /// The step yields nothing from `item` on. Throws if that would leave a dense array incomplete.
  void end_at(int step, std::int64_t item);

  /// No more lists of this array are received from `item` on.
  void run_dry(const PortId& received, std::int64_t item);
  /// The lead wants no more of this array from `item` on.
  void stop_sending(const PortId& sent, std::int64_t item);

  /// The item from which the step has nothing to give, whoever wants it.
  [[nodiscard]] std::int64_t dry_from(int step) const { return steps_.at(step).dry; }
  /// Whether the step runs on the slab that holds `item`. Lists move between the pieces of a slab, so slabs
  /// are never cut short; and the first always runs, since tasks begin their whole outputs there.
  [[nodiscard]] bool runs(int step, std::int64_t item) const { return reaches(steps_.at(step).end, item); }
  [[nodiscard]] bool runs_any(std::int64_t item) const { return reaches(end_, item); }
  /// The items that some step still works on.
  [[nodiscard]] Range items() const { return {pass_.items.begin, end_}; }

 private:
  struct Ends {
    std::int64_t asked = 0;
    std::int64_t dry = 0;
    std::int64_t end = 0;
  };

  void settle();
  [[nodiscard]] std::int64_t end_of_inputs(const PassStep& member) const;
  [[nodiscard]] std::int64_t end_of_demand(const PassStep& member) const;
  [[nodiscard]] bool owes_dense_array(const PassStep& member) const;
  [[nodiscard]] bool reaches(std::int64_t end, std::int64_t item) const;

  const Pipeline& pipeline_;
  const Pass& pass_;
  std::map<PortId, std::int64_t> stored_;
  std::map<PortId, std::int64_t> sent_;
  std::map<int, Ends> steps_;
  std::int64_t end_ = 0;
};

}  // namespace kiln
