#include <kiln/plugin.hpp>

#include "filter/filter.hpp"

KILN_PLUGIN(operations) {
  using namespace kiln::tomo;
  operations["filter"] = plan_filter;
}
