#include "kiln/task.hpp"

#include "kiln/error.hpp"

namespace kiln {

const ArrayView& Slab::input(std::string_view port) const {
  const auto found = inputs.find(port);
  if (found == inputs.end()) fail("the slab has no input '{}'", port);
  return found->second;
}

const ArrayView& Slab::output(std::string_view port) const {
  const auto found = outputs.find(port);
  if (found == outputs.end()) fail("the slab has no output '{}'", port);
  return found->second;
}

const RaggedView& Slab::ragged_input(std::string_view port) const {
  const auto found = ragged_inputs.find(port);
  if (found == ragged_inputs.end()) fail("the slab has no ragged input '{}'", port);
  return found->second;
}

}  // namespace kiln
