// How a crew shares a pass.
#pragma once

#include "pipeline/pass.hpp"
#include "pipeline/slab_size.hpp"

namespace kiln {

/// Either part may have no steps.
struct Division {
  /// Every member runs it, on the slabs that it is dealt.
  Pass parallel;
  /// The steps that need all slabs in order, and those after them. The lead runs it at the same time.
  Pass serial;
};

Division divide(const Pipeline& pipeline, const Pass& pass, Deal deal);

/// Shrinks the pass's slabs until every member gets some, and both parts fit on the lead.
void size_for_crew(const Pipeline& pipeline, Pass& pass, const Budget& budget, int members);

}  // namespace kiln
