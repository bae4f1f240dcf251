// What the host and the linkage kernel agree on. Both include this file.
#pragma once

namespace genetics {

/// A site that segregates. It is paired with the loci after it, up to but without `partners_end`.
struct Locus {
  long long column;
  long long position;
  long long partners_end;
  long long carriers;
};

/// Sums in fixed point, so that their order does not matter. Each is split in two words against overflow:
/// whole units of 2^-20, and the rest in units of 2^-44.
struct LinkageSums {
  enum Measure { r_squared, d_squared, variances, measures };
  static constexpr int fine_bits = 24;
  static constexpr double unit = 0x1p-44;

  unsigned long long pairs;
  unsigned long long coarse[measures];
  unsigned long long fine[measures];
};

}  // namespace genetics
