// How many columns a model will need, from theory.
#pragma once

#include "simulate/model.hpp"

namespace kiln::genetics::simulate {

/// The most sites that are expected to segregate at any one time.
double expected_sites(const Model& model);

/// The length of a round that costs least. A longer one renews less often, but carries more empty columns.
int best_round(const Model& model, double sites, bool is_resident);

/// Room for `sites` and a round's mutations, with a margin for chance.
double columns_for(const Model& model, double sites, int round);

}  // namespace kiln::genetics::simulate
