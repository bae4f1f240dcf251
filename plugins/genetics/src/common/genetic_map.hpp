// Genetic maps: cumulative centimorgans along each chromosome. docs/genetics.md lists the formats.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/chromosome_names.hpp"
#include "common/haplotypes.hpp"

namespace kiln::genetics {

struct ChromosomeMap {
  std::vector<std::int64_t> positions;  ///< Strictly rising; at least one.
  std::vector<double> centimorgans;     ///< At each position; never falling, and the first need not be 0.

  /// Linear between the rows, and flat before the first and after the last.
  [[nodiscard]] double centimorgans_at(double position) const;
};

struct GeneticMap {
  std::string file;
  ChromosomeNames names;  ///< One empty name if the file has none.
  std::vector<ChromosomeMap> chromosomes = {};
  /// What is odd about the file. Pass each to `Step::warn`.
  std::vector<std::string> warnings = {};

  [[nodiscard]] bool has_names() const { return !names.list().front().empty(); }
  /// Takes `20` for `chr20`, and a map without names for any. Refuses a chromosome that the map lacks.
  [[nodiscard]] const ChromosomeMap& chromosome(std::string_view name) const;

  /// Refuses a map that lies wholly before or after a chromosome's sites, which have these `spans`.
  void check_overlap(std::span<const Range> spans, const std::vector<std::string>& site_chromosomes) const;
  /// The same, and returns a warning if sites lie beyond the map's ends.
  [[nodiscard]] std::optional<std::string> check_coverage(
      std::span<const Site> sites, const std::vector<std::string>& site_chromosomes) const;
};

GeneticMap read_genetic_map(const std::filesystem::path& path);

}  // namespace kiln::genetics
