#include "kiln/plugin.hpp"

#include "operations.hpp"

KILN_PLUGIN(operations) {
  operations["read"] = kiln::io::plan_read;
  operations["write"] = kiln::io::plan_write;
  operations["preview"] = kiln::io::plan_preview;
}
