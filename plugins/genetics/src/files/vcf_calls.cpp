#include "files/vcf_calls.hpp"

#include <algorithm>
#include <array>

namespace kiln::genetics {
namespace {

bool is_phase_mark(char c) { return c == '|' || c == '/'; }

/// Takes "." or a number up to `alts`.
std::optional<int> take_allele(std::string_view& text, int alts) {
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    return VcfCalls::missing;
  }
  std::optional<int> allele;
  for (; !text.empty() && text[0] >= '0' && text[0] <= '9'; text.remove_prefix(1)) {
    allele = 10 * allele.value_or(0) + (text[0] - '0');
    if (*allele > alts) return std::nullopt;
  }
  return allele;
}

/// Fields at a sample's end may be left out, which makes them missing.
std::string_view sample_field(std::string_view column, int field) {
  for (; field > 0; --field) {
    const std::size_t colon = column.find(':');
    if (colon == std::string_view::npos) return ".";
    column.remove_prefix(colon + 1);
  }
  return {column.begin(), std::ranges::find(column, ':')};
}

}  // namespace

std::optional<std::string_view> VcfCalls::parse(std::string_view columns, int field, int alts,
                                                std::int64_t expected) {
  calls.clear();
  samples = missing_genotypes = haploid_genotypes = unphased_heterozygotes = 0;
  is_polyploid = has_unphased_half_call = false;
  for (;; ++samples) {
    // Most of a typical file: calls of the first two alleles, and most of those of the reference.
    for (; field == 0 && columns.size() > 3 && samples < expected; ++samples, columns.remove_prefix(4)) {
      if (columns.starts_with("0|0\t") || columns.starts_with("0/0\t")) continue;
      const auto is_plain = [&](char allele) { return allele == '0' || (allele == '1' && alts > 0); };
      if (columns[3] != '\t' || !is_phase_mark(columns[1]) || !is_plain(columns[0]) || !is_plain(columns[2]))
        break;
      if (columns[0] == '1') calls.push_back({2 * samples, 1});
      if (columns[2] == '1') calls.push_back({2 * samples + 1, 1});
      unphased_heterozygotes += columns[1] == '/' && columns[0] != columns[2];
    }
    if (samples >= expected) return "";
    const std::size_t end = columns.find('\t');
    const std::string_view genotype = sample_field(columns.substr(0, end), field);
    if (!add(genotype, alts)) return genotype;
    if (end == std::string_view::npos) {
      last_genotype = genotype;
      ++samples;
      return std::nullopt;
    }
    columns.remove_prefix(end + 1);
  }
}

bool VcfCalls::add(std::string_view genotype, int alts) {
  // Since version 4.4, the first allele may have a mark too.
  if (!genotype.empty() && is_phase_mark(genotype[0])) genotype.remove_prefix(1);
  std::array alleles = {missing, missing};
  int ploidy = 0;
  bool is_phased = true;
  for (;; genotype.remove_prefix(1)) {
    const std::optional<int> allele = take_allele(genotype, alts);
    if (!allele) return false;
    alleles[std::min(ploidy++, 1)] = *allele;
    if (genotype.empty()) break;
    if (!is_phase_mark(genotype[0])) return false;
    is_phased &= genotype[0] == '|';
  }
  const bool lacks_allele = alleles[0] == missing || (ploidy > 1 && alleles[1] == missing);
  is_polyploid |= ploidy > 2;
  missing_genotypes += lacks_allele;
  haploid_genotypes += ploidy == 1 && !lacks_allele;
  unphased_heterozygotes += !is_phased && !lacks_allele && alleles[0] != alleles[1];
  has_unphased_half_call |= !is_phased && lacks_allele && alleles[0] != alleles[1];
  for (int strand = 0; strand < 2; ++strand) {
    if (alleles[strand] != 0) calls.push_back({2 * samples + strand, alleles[strand]});
  }
  return true;
}

}  // namespace kiln::genetics
