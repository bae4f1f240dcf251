#include <kiln/plugin.hpp>

#include "files/files.hpp"
#include "regression/regression.hpp"
#include "sampling/sampling.hpp"
#include "simulate/simulate.hpp"
#include "statistics/statistics.hpp"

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
  operations["uniform"] = plan_draws<Distribution::uniform>;
  operations["complex_uniform"] = plan_draws<Distribution::complex_uniform>;
  operations["bernoulli"] = plan_draws<Distribution::bernoulli>;
  operations["normal"] = plan_draws<Distribution::normal>;
  operations["poisson"] = plan_draws<Distribution::poisson>;
  operations["truncated_normal"] = plan_draws<Distribution::truncated_normal>;
  operations["metropolis"] = plan_metropolis;
  operations["fit_sfs"] = plan_fit_sfs;
  operations["ridge"] = plan_ridge;
}
