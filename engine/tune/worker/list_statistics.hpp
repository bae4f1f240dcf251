// Compares sets of lists that come from the same process, but need not be the same lists.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "kiln/array.hpp"

namespace kiln::tune {

struct ListStatistics {
  struct Moments {
    double mean = 0;
    double deviation = 0;
  };
  struct Column {
    Moments values;
    double stride = 0;  ///< The root mean square change from one row of a list to the next.
  };

  std::int64_t lists = 0;
  std::int64_t rows = 0;
  std::int64_t invalid = 0;  ///< Elements that are not finite, or whose bits are all set.
  Moments lengths = {};
  std::vector<Column> columns = {};

  /// The lists lie in host memory, and their offsets are sound.
  static ListStatistics of(const RaggedView& lists, const ArraySpec& spec);
};

/// The figure in which two sets of lists differ most.
struct Discrepancy {
  std::string figure;
  double size = 0;  ///< Relative to the reference's figure; for a mean, to its standard deviation.
};

Discrepancy largest_discrepancy(const ListStatistics& actual, const ListStatistics& reference);

/// How large a discrepancy chance alone gives on so few lists.
double sampling_allowance(const ListStatistics& reference);

}  // namespace kiln::tune
