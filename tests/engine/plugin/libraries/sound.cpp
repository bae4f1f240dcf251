#include <kiln/plugin.hpp>

KILN_PLUGIN(operations) {
  operations["work"] = [](kiln::Step&) { return kiln::Plan{}; };
}
