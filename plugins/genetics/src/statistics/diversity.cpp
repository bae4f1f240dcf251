#include "statistics/diversity.hpp"

#include <cmath>

namespace kiln::genetics {
namespace {

/// Of the pairs of one called allele from each set, how many are equal.
double equal_pairs(Record record, const AlleleCounts& first, const AlleleCounts& second) {
  double first_reference = first.called[record.front()];
  double second_reference = second.called[record.front()];
  double pairs = 0;
  for (const std::int64_t column : record) {
    pairs += static_cast<double>(first.carriers[column]) * second.carriers[column];
    first_reference -= first.carriers[column];
    second_reference -= second.carriers[column];
  }
  return pairs + first_reference * second_reference;
}

/// The chance that two alleles, drawn without replacement, differ.
double heterozygosity(Record record, const AlleleCounts& counts) {
  const double called = counts.called[record.front()];
  return called < 2 ? 0 : (called * called - equal_pairs(record, counts, counts)) / (called * (called - 1));
}

/// Entry n is the sum of 1 / j^power for j below n.
std::vector<double> harmonic_sums(std::int64_t largest, int power) {
  std::vector<double> sums(largest + 1);
  for (std::int64_t n = 2; n <= largest; ++n) sums[n] = sums[n - 1] + std::pow(n - 1, -power);
  return sums;
}

}  // namespace

Diversity::Diversity(std::span<const Record> chosen, const AlleleCounts& counts)
    : records(std::ssize(chosen)) {
  const std::vector<double> harmonic = harmonic_sums(counts.haplotypes, 1);
  for (const Record record : chosen) {
    const double chance = heterozygosity(record, counts);
    if (chance == 0) continue;
    ++segregating_sites;
    pi += chance;
    theta_w += 1 / harmonic[counts.called[record.front()]];
  }
}

double Diversity::tajima_d(std::int64_t haplotypes) const {
  // Below four haplotypes, pi and Watterson's estimator are the same.
  if (haplotypes < 4 || segregating_sites == 0) return std::nan("");
  const auto n = static_cast<double>(haplotypes);
  const auto sites = static_cast<double>(segregating_sites);
  const double a1 = harmonic_sums(haplotypes, 1).back();
  const double a2 = harmonic_sums(haplotypes, 2).back();
  const double c1 = (n + 1) / (3 * (n - 1)) - 1 / a1;
  const double c2 = 2 * (n * n + n + 3) / (9 * n * (n - 1)) - (n + 2) / (a1 * n) + a2 / (a1 * a1);
  return (pi - theta_w) / std::sqrt(c1 / a1 * sites + c2 / (a1 * a1 + a2) * sites * (sites - 1));
}

std::vector<std::int64_t> spectrum_of(std::span<const Record> biallelic, const AlleleCounts& counts) {
  std::vector<std::int64_t> spectrum(counts.haplotypes + 1);
  for (const Record record : biallelic) ++spectrum[counts.carriers[record.front()]];
  return spectrum;
}

std::vector<std::int64_t> folded(const std::vector<std::int64_t>& spectrum) {
  const std::size_t haplotypes = spectrum.size() - 1;
  std::vector<std::int64_t> result(haplotypes / 2 + 1);
  for (std::size_t k = 0; k <= haplotypes; ++k) result[std::min(k, haplotypes - k)] += spectrum[k];
  return result;
}

Divergence divergence_of(std::span<const Record> records, const AlleleCounts& first,
                         const AlleleCounts& second) {
  double between = 0;
  double within = 0;
  for (const Record record : records) {
    const double first_called = first.called[record.front()];
    const double second_called = second.called[record.front()];
    if (first_called < 2 || second_called < 2) continue;
    between += 1 - equal_pairs(record, first, second) / (first_called * second_called);
    within += (heterozygosity(record, first) + heterozygosity(record, second)) / 2;
  }
  return {between, 1 - within / between};
}

}  // namespace kiln::genetics
