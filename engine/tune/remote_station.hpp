// Stations in other processes. The lead of a crew makes every decision, and the others do as it asks.
#pragma once

#include <functional>

#include "crew/crew.hpp"
#include "tune/station.hpp"

namespace kiln::tune {

/// Every member calls this with its own station. The lead does `work` with all of them, its own first, and
/// the others serve it until that has ended. What fails on them is thrown on the lead.
void pool_stations(Engine& engine, Crew& crew, std::unique_ptr<Station> own,
                   const std::function<void(Stations&)>& work);

}  // namespace kiln::tune
