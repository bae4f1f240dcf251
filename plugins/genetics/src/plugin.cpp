#include <kiln/plugin.hpp>

#include "files/files.hpp"

KILN_PLUGIN(operations) {
  using namespace kiln::genetics;
  operations["resolve_demes"] = plan_resolve_demes;
  operations["map_lookup"] = plan_map_lookup;
}
