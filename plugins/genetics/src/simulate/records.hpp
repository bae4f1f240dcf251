// The summary and the series of a simulation, as ports hold them.
#pragma once

#include <cstdint>
#include <kiln/array.hpp>
#include <optional>
#include <string>
#include <vector>

namespace kiln::genetics::simulate {

/// (replicate, statistic), or with `records` (replicate, record, statistic).
ArraySpec records_spec(std::int64_t replicates, std::optional<std::int64_t> records, bool has_trait);

/// The names of the leading statistics, which are those that the model has. Refuses any other array.
std::vector<std::string> statistics_in(const ArraySpec& spec);

}  // namespace kiln::genetics::simulate
