#include <kiln/plugin.hpp>

#include "operations.hpp"

KILN_PLUGIN(operations) { static_cast<void>(operations); }
