#include <kiln/plugin.hpp>

#include "files/files.hpp"
#include "statistics/statistics.hpp"
#include "simulate/simulate.hpp"

KILN_PLUGIN(operations) {
  using namespace kiln::genetics;
  operations["read_vcf"] = plan_read_vcf;
  operations["write_vcf"] = plan_write_vcf;
  operations["statistics"] = plan_statistics;
  operations["resolve_demes"] = plan_resolve_demes;
  operations["map_lookup"] = plan_map_lookup;
  operations["simulate"] = plan_simulate;
  operations["random_founders"] = plan_random_founders;
  operations["write_records"] = plan_write_records;
  operations["plot_series"] = plan_plot_series;
}
