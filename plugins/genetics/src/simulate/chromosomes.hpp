// The chromosomes, laid end to end, and their genetic map.
#pragma once

#include <cstdint>
#include <kiln/plan.hpp>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/genetic_map.hpp"
#include "common/haplotypes.hpp"
#include "kernels/simulate/records.cuh"

namespace kiln::genetics::simulate {

using namespace ::genetics::simulate;

/// What planning knows. Where the founders' sites are to give the extents, those come with the run.
struct Karyotype {
  std::vector<std::string> names;
  std::vector<Range> extents;  ///< The positions of each; or empty.
  std::optional<GeneticMap> map;
  double recombination_rate = 0;

  /// 0 if the extents are not known yet.
  [[nodiscard]] std::int64_t length() const;
};

Karyotype read_karyotype(Step& step, const std::optional<HaplotypeLayout>& founders);

struct GenomeTables {
  std::vector<Chromosome> chromosomes;
  std::vector<Knot> knots;  ///< The last is at the genome's end.
  std::vector<FounderSite> founder_sites;
};

/// `effects` has one for each of the founders' `sites`, or is empty.
GenomeTables lay_out_genome(Context& context, const Karyotype& karyotype, std::span<const Site> sites,
                            std::span<const double> effects);

}  // namespace kiln::genetics::simulate
