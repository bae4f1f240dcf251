#include <kiln/plugin.hpp>

#include "filter/filter.hpp"
#include "read/read.hpp"

KILN_PLUGIN(operations) {
  using namespace kiln::tomo;
  operations["read"] = plan_read;
  operations["sinogram"] = plan_sinogram;
  operations["filter"] = plan_filter;
}
