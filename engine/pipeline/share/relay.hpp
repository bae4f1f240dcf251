// Carries one array's slabs from the members that make them to the lead, in order. The lead asks for each, so
// that no member gets far ahead.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "pipeline/pipeline.hpp"
#include "pipeline/ragged_buffer.hpp"
#include "pipeline/share/pass_link.hpp"

namespace kiln {

class Relay {
 public:
  Relay(PassLink& link, const PortId& port);

  // A member's side.

  /// Waits until the lead wants the next slab, or says that it wants no more.
  bool is_wanted();
  void send(const ArrayView& slab);
  /// `dry_from` is the item from which there are no more lists, as far as is known.
  void send(const RaggedView& lists, std::size_t row_bytes, std::int64_t dry_from);
  /// Answers with no lists for as long as the lead asks.
  void run_dry(std::int64_t dry_from);

  // The lead's side.

  void receive(int from, const ArrayView& slab);
  /// Returns the sender's `dry_from`.
  std::int64_t receive(int from, RaggedBuffer& lists);
  void want_no_more();

 private:
  PassLink& link_;
  std::string requests_;
  std::string replies_;
  bool is_wanted_ = true;
};

}  // namespace kiln
