// How haplotypes travel between steps: as two ports.
//
// `haplotypes`: uint32 (plane, haplotype, word). Column c is bit c % 32 of word c / 32, and two rows in turn
// are one individual. Plane 0 is set where a haplotype carries the column's allele. Plane 1 exists only if
// calls are missing; it is set for those, and plane 0 is clear there.
//
// `sites`: int64 (site, field), a `Site` for each of the 32 x words columns. Columns may be in any order, and
// any may be unused, with bits that mean nothing; so a simulation can plan for more than it will fill. A VCF
// record takes one column for each of its ALT alleles.
//
// Names are attributes, which `HaplotypeLayout` writes and reads.
#pragma once

#include <cstdint>
#include <kiln/plan.hpp>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kernels/site.cuh"

namespace kiln::genetics {

using ::genetics::Site;
using ::genetics::sites_per_word;

constexpr std::int64_t last_position = 1'000'000'000'000;
/// With REF, as many alleles as BCF holds.
constexpr int most_alts = 65'534;

struct Individual {
  std::string name;
  int population = 0;  ///< An index into `HaplotypeLayout::populations`.
};

/// All that is known of a set of haplotypes at planning.
struct HaplotypeLayout {
  std::vector<Individual> individuals;
  std::vector<std::string> populations;
  std::vector<std::string> chromosomes;
  /// For each VCF record a line of ID, REF and ALT, with tabs between. `Site::record` counts these lines.
  std::string records = {};
  /// What `spans_of` gives, if planning knows the sites.
  std::optional<std::vector<Range>> spans = {};
  std::int64_t words = 1;  ///< In a row; at least one.
  bool has_missing = false;

  [[nodiscard]] std::int64_t rows() const { return 2 * std::ssize(individuals); }
  [[nodiscard]] std::int64_t columns() const { return words * sites_per_word; }

  /// Adds a population of `size` individuals, called NAME_1, NAME_2 and so on.
  void add_population(const std::string& name, std::int64_t size);

  /// Plans the outputs `haplotypes` and `sites`.
  void declare_outputs(Plan& plan) const;
  /// Describes the inputs `haplotypes` and `sites`, and refuses arrays that do not follow the convention.
  static HaplotypeLayout of_inputs(const Step& step);
  /// The same for a step that takes `sites` alone, and so learns of no individuals.
  static HaplotypeLayout of_sites(const Step& step);
  /// Refuses a table that does not fit this layout, as one that a caller has changed may not.
  void check(std::span<const Site> sites) const;
};

/// Haplotypes in host memory, laid out as in the ports.
struct Haplotypes {
  HaplotypeLayout layout;
  std::vector<std::uint32_t> bits;
  std::vector<Site> sites;
};

/// The columns in use: those of a VCF in the file's order, and a simulation's by chromosome and position. The
/// columns of one record are neighbours.
std::vector<std::int64_t> columns_in_order(std::span<const Site> sites);

/// Cuts ordered columns into the runs that belong to one record. Each simulated site is a record of its own.
std::vector<std::span<const std::int64_t>> group_into_records(std::span<const std::int64_t> columns,
                                                              std::span<const Site> sites);

/// For each chromosome, from its first site to just past its last; empty if it has none.
std::vector<Range> spans_of(std::span<const Site> sites, std::size_t chromosomes);

}  // namespace kiln::genetics
