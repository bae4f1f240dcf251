// Statistics that need only the counts of alleles. docs/genetics.md gives the definitions.
#pragma once

#include "statistics/site_matrix.hpp"

namespace kiln::genetics {

/// The columns of one VCF record, or the one of a simulated site.
using Record = std::span<const std::int64_t>;

/// Totals, not rates per base.
struct Diversity {
  std::int64_t records = 0;
  std::int64_t segregating_sites = 0;
  double pi = 0;
  double theta_w = 0;  ///< With each record's own sample size.

  Diversity(std::span<const Record> chosen, const AlleleCounts& counts);

  /// For complete records of `haplotypes`; NaN where it has no variance.
  [[nodiscard]] double tajima_d(std::int64_t haplotypes) const;
};

/// Entry k counts the records with k copies of their one ALT allele.
std::vector<std::int64_t> spectrum_of(std::span<const Record> biallelic, const AlleleCounts& counts);
std::vector<std::int64_t> folded(const std::vector<std::int64_t>& spectrum);

struct Divergence {
  double dxy = 0;  ///< The mean number of differences between the populations.
  double fst = 0;  ///< Hudson's, as a ratio of sums.
};

/// Over the records that have two or more called alleles in each population.
Divergence divergence_of(std::span<const Record> records, const AlleleCounts& first,
                         const AlleleCounts& second);

}  // namespace kiln::genetics
