// Genetic maps: cumulative centimorgans along each chromosome. docs/genetics.md lists the formats.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/site.cuh"

namespace kiln::genetics {

struct ChromosomeMap {
  std::string name;                     ///< Empty if the file names no chromosome.
  std::vector<std::int64_t> positions;  ///< Strictly rising; at least one.
  std::vector<double> centimorgans;     ///< At each position; never falling, and the first need not be 0.

  /// Linear between the rows, and flat before the first and after the last.
  [[nodiscard]] double centimorgans_at(double position) const;
};

struct GeneticMap {
  std::string file;
  std::vector<ChromosomeMap> chromosomes;
  /// What is odd about the file. Pass each to `Step::warn`.
  std::vector<std::string> warnings;

  /// Takes `20` for `chr20`, and a map without names for any. Refuses a chromosome that the map lacks.
  [[nodiscard]] const ChromosomeMap& chromosome(std::string_view name) const;

  /// Refuses a map that covers none of a chromosome's sites. Returns a
  /// warning for each chromosome with sites beyond the map's ends. `names` are the sites' chromosomes.
  [[nodiscard]] std::vector<std::string> check_coverage(std::span<const ::genetics::Site> sites,
                                                        const std::vector<std::string>& names) const;
};

GeneticMap read_genetic_map(const std::filesystem::path& path);

}  // namespace kiln::genetics
