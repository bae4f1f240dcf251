#include <kiln/plugin.hpp>

extern "C" void defined_nowhere();

// Lazy binding would load this, and end the process at the first plan.
KILN_PLUGIN(operations) {
  operations["work"] = [](kiln::Step&) {
    defined_nowhere();
    return kiln::Plan{};
  };
}
