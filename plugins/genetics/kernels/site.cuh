// A row of the site table. Host code and kernels both include this file.
#pragma once

namespace genetics {

constexpr int sites_per_word = 32;

/// Describes one column of a haplotype matrix. The default marks a column that is not in use.
struct Site {
  long long chromosome = -1;  ///< An index into the chromosomes' names.
  long long position = 0;     ///< In bases, from 1.
  long long record = -1;      ///< The index of the VCF record that it came from; -1 for a simulated site.
  long long allele = 1;       ///< Which ALT allele a set bit stands for, from 1.
  long long flags = 0;

  /// The record is not a SNP with one ALT allele.
  static constexpr long long not_biallelic_snp = 1;
  /// Some heterozygote has no phase, so its two rows are in no particular order.
  static constexpr long long unphased = 2;
};

}  // namespace genetics
