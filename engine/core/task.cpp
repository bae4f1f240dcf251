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

}  // namespace kiln
