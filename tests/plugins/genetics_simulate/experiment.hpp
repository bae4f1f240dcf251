// Runs genetics.simulate, and unpacks what it puts out.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "support/pipelines.hpp"

namespace kiln::test::simulate {

using testing::HasSubstr;

struct Estimate {
  double mean;
  double error;  ///< The standard error of the mean.
};
Estimate estimate(const std::vector<double>& values);

/// Within four standard errors.
testing::AssertionResult agrees(const std::vector<double>& values, double expected,
                                double expected_error = 0);

/// The sampled haplotypes, with the columns that are in use.
struct Sample {
  int rows = 0;
  std::vector<std::int64_t> chromosomes;
  std::vector<std::int64_t> positions;
  std::vector<std::vector<std::uint8_t>> alleles;  ///< (site, row).

  [[nodiscard]] int sites() const { return static_cast<int>(alleles.size()); }
  [[nodiscard]] double frequency(int site, int first_row = 0, int end_row = -1) const;
  /// The share of rows that differ between two sites.
  [[nodiscard]] double recombinants(int site, int other) const;
  [[nodiscard]] double disequilibrium(int site, int other) const;
  bool operator==(const Sample&) const = default;
};

struct Outcome {
  Report report;
  std::map<std::string, std::vector<double>> summary;  ///< A value for each replicate.
  std::map<std::string, std::vector<double>> series;   ///< (replicate, record).
  Sample sample;
};

struct Experiment {
  std::string params;         ///< The inside of a YAML mapping.
  std::string founders = {};  ///< The same for the step that makes them, with its `op`.
  RunSettings settings = {};
};

/// The step's id is `simulate`.
Outcome run_experiment(const TempFolder& folder, const std::string& device, const Experiment& experiment);

/// Writes a VCF file with these genotypes, such as "1|0 0|0", at each of the places, such as "chr1 100".
/// Returns what `Experiment::founders` takes.
std::string founders_with(const TempFolder& folder, const std::vector<std::string>& places,
                          const std::string& genotypes);

}  // namespace kiln::test::simulate
