#include <kiln/plugin.hpp>

KILN_PLUGIN(operations) { operations.clear(); }
