// The genotype columns of one VCF record.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace kiln::genetics {

struct VcfCalls {
  static constexpr int missing = -1;
  struct Call {
    std::int64_t row;
    int allele;
  };

  std::vector<Call> calls;  ///< All that are not the reference allele.
  std::int64_t samples = 0;
  std::int64_t missing_genotypes = 0;  ///< With a "." for either allele.
  std::int64_t haploid_genotypes = 0;  ///< Their second row counts as missing.
  std::int64_t unphased_heterozygotes = 0;
  bool is_polyploid = false;
  bool has_unphased_half_call = false;  ///< Such as "./1".
  std::string_view last_genotype;       ///< In the text that was parsed.

  /// Replaces the content. `field` is GT's place in FORMAT. Returns the text of the first genotype that is
  /// malformed or names an allele above `alts`; `samples` is then its index. It stops with an empty text once
  /// there are more than `expected`.
  std::optional<std::string_view> parse(std::string_view columns, int field, int alts, std::int64_t expected);

 private:
  bool add(std::string_view genotype, int alts);
};

}  // namespace kiln::genetics
