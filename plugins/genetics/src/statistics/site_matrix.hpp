// The part of the statistics that touches every haplotype, and so runs on the device.
#pragma once

#include <optional>

#include "common/haplotypes.hpp"
#include "kernels/statistics/linkage.cuh"

namespace kiln::genetics {

using ::genetics::Locus;

/// For each column, within some of the haplotypes.
struct AlleleCounts {
  std::int64_t haplotypes = 0;
  std::vector<int> carriers;
  std::vector<int> called;
};

struct Linkage {
  std::int64_t pairs = 0;
  double mean_r2 = 0;   ///< NaN without a pair.
  double sigma_d2 = 0;  ///< The mean of D^2 over that of p(1-p)q(1-q).
};

/// Haplotypes on the device, transposed to a row for each site.
class SiteMatrix {
 public:
  static void declare(Step& step);
  static std::size_t scratch_bytes(const HaplotypeLayout& layout, std::int64_t bins);

  SiteMatrix(Context& context, const HaplotypeLayout& layout, const ArrayView& haplotypes);

  /// Within one population, or within all.
  [[nodiscard]] AlleleCounts count(std::optional<int> population = {}) const;
  /// For each of `bins` classes of distance; a `bin_width` of 0 pools all pairs. Without phase, r is the
  /// correlation of dosages.
  [[nodiscard]] std::vector<Linkage> linkage(const std::vector<Locus>& loci, std::int64_t bins,
                                             std::int64_t bin_width, bool is_phased) const;

 private:
  Context& context_;
  const HaplotypeLayout& layout_;
  std::int64_t site_words_;  ///< Of 64 bits.
  Buffer sites_;
};

}  // namespace kiln::genetics
