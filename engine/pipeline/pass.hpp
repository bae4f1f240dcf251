// A pass streams slabs through a group of steps that can all be cut along one axis.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <vector>

#include "pipeline/pipeline.hpp"

namespace kiln {

struct PassStep {
  int step = 0;
  int split = -1;           ///< In the plan's splits; -1 to run whole.
  std::int64_t margin = 0;  ///< Items that it produces on either side of a slab, for later steps' halos.
  /// It runs here only to feed a sample, so what it reports and writes is dropped.
  bool is_rehearsal = false;
  const Reach* reach = nullptr;  ///< For a source that feeds only a step with a reach, and so follows it.
};

/// How a step's port is cut in a pass.
struct Cut {
  int axis = -1;  ///< -1 for whole.
  std::int64_t margin = 0;
  const Reach* reach = nullptr;  ///< Leads from the pass's items, with their margin, to the port's.

  bool operator==(const Cut&) const = default;
};

/// Slabs are dealt out in turn: a member takes those whose number leaves `member` when divided by `members`.
struct Deal {
  int member = 0;
  int members = 1;
};

struct Pass {
  std::vector<PassStep> steps;
  std::int64_t extent = 1;  ///< The size of the axis that is cut.
  Range items = {0, 1};     ///< Those to process: all, a sample, or those after a checkpoint.
  std::int64_t slab_items = 1;
  /// Stages on the host take a slab in pieces of this many items, so that a kernel that wants large slabs
  /// does not claim as much host memory. The last piece of a slab may be smaller.
  std::int64_t piece_items = 1;
  std::set<PortId> kept = {};  ///< Outputs that later passes read.
  /// The arrays that wait in the device's memory, rather than on the host, while it runs.
  std::set<PortId> resident = {};
  // Only in the parts of a pass that a crew shares.
  Deal deal = {};
  std::set<PortId> sent = {};      ///< Outputs that go to the lead.
  std::set<PortId> received = {};  ///< Inputs that come from the members.

  [[nodiscard]] const PassStep* find(int step) const;
  void limit_slabs(std::int64_t most_items);
};

/// Which piece of which slab a round takes.
struct Place {
  std::int64_t slab;
  std::int64_t index;
  std::int64_t count;  ///< Of the pieces in this slab.
};

/// A member's items of a pass, taken `size` at a time within slabs of `slab_size`.
struct Rounds {
  Range items;
  std::int64_t extent;
  std::int64_t size;
  std::int64_t slab_size;
  Deal deal = {};

  [[nodiscard]] std::int64_t dealt_items() const;
  /// Without items the lead still has one round, in which tasks finish.
  [[nodiscard]] std::int64_t count() const;
  /// The number of the member's items that come before this round, if it has that many.
  [[nodiscard]] std::int64_t items_before(std::int64_t round) const;
  /// The round after the one that holds this item, counted among the member's.
  [[nodiscard]] std::int64_t round_after(std::int64_t item) const;
  [[nodiscard]] Place place(std::int64_t round) const;
  /// If the round ends a slab, the item before which all is done once every member has come as far.
  [[nodiscard]] std::optional<std::int64_t> front(std::int64_t round) const;
  /// The items of one round, widened by the cut's margin where the axis allows, and led through its reach.
  [[nodiscard]] Range range(std::int64_t round, const Cut& cut = {}) const;
  [[nodiscard]] std::int64_t max_items(const Cut& cut = {}) const;
};

/// Null if the step runs whole.
const Split* split_of(const Pipeline& pipeline, const PassStep& member);
/// How the items that the step works on follow from the pass's. It names no axis.
Cut work_cut(const PassStep& member);
Cut input_cut(const Pipeline& pipeline, const PassStep& member, const std::string& port);
Cut output_cut(const Pipeline& pipeline, const PassStep& member, const std::string& port);
/// The step's inputs, without those of which it samples nothing.
std::map<std::string, PortId> inputs_read(const Pipeline& pipeline, const PassStep& member);
/// Whether a step of the pass reads the port, or a later pass or the lead does.
bool is_used(const Pipeline& pipeline, const Pass& pass, const PortId& port);
bool has_ragged_ports(const Pipeline& pipeline, const Pass& pass);
/// What the pass reads from earlier ones.
std::set<PortId> stored_inputs(const Pipeline& pipeline, const Pass& pass);
/// Whether it reads lists from an earlier pass, or keeps some for a later one.
bool uses_stored_lists(const Pipeline& pipeline, const Pass& pass);

}  // namespace kiln
