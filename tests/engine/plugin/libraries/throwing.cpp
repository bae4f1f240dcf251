#include <kiln/plugin.hpp>

KILN_PLUGIN(/*operations*/) { kiln::fail("no licence"); }
