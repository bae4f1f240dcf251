#include <kiln/plugin.hpp>

#include "streamlines/operations.hpp"

KILN_PLUGIN(operations) {
  using namespace kiln::tract;
  operations["load"] = plan_load;
  operations["write"] = plan_write;
  operations["select"] = plan_select;
  operations["density"] = plan_density;
  operations["connectome"] = plan_connectome;
  operations["preview"] = plan_preview;
}
