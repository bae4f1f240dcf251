// Tables with a row for each marker: where they lie, and what they do to a trait.
#pragma once

#include <cstdint>
#include <filesystem>
#include <kiln/task.hpp>
#include <span>
#include <string>
#include <vector>

#include "common/genetic_map.hpp"
#include "common/haplotypes.hpp"

namespace kiln::genetics::simulate {

struct Markers {
  ChromosomeNames chromosomes;
  std::vector<Site> sites;  ///< In the file's order.
  bool has_map = false;     ///< The table has both `position` and `cM`.
};

/// The attribute of the port `sites` that holds the path of such a table.
constexpr const char* marker_map_attribute = "marker_map";

/// Takes the column `position`, or else `cM` at a million bases each.
Markers read_markers(const std::filesystem::path& path);
/// Of a table that `has_map`.
GeneticMap read_marker_map(const std::filesystem::path& path);

class EffectTable {
 public:
  EffectTable(const std::filesystem::path& path, const std::string& column);

  [[nodiscard]] double largest() const;
  [[nodiscard]] std::int64_t size() const { return std::ssize(effects_); }

  /// The effect of each column of `sites`. Rows are matched by chromosome and position where the table has
  /// both, and else by their order.
  [[nodiscard]] std::vector<double> of_sites(std::span<const Site> sites,
                                             const std::vector<std::string>& chromosomes,
                                             Context& context) const;

 private:
  std::string file_;
  std::vector<double> effects_;
  Markers places_;  ///< Empty if the table gives none.
};

}  // namespace kiln::genetics::simulate
