// Mutation and drift against theory.
#include <algorithm>
#include <cmath>

#include "plugins/genetics_simulate/experiment.hpp"

namespace kiln::test::simulate {
namespace {

KILN_ON_EVERY_DEVICE(Neutral);

TEST_P(Neutral, ReachesThetaAndFixesAtTheMutationRate) {
  const Outcome outcome =
      run_experiment(folder, GetParam(),
                     {"individuals: 25, generations: 600, record_every: 300, length_bp: 1e6, "
                      "mutation_rate: 2e-7, recombination_rate: 1e-6, replicates: 100"});
  EXPECT_TRUE(agrees(outcome.summary.at("pi"), 4 * 25 * 0.2));
  const std::vector<double>& fixations = outcome.series.at("fixations");
  std::vector<double> late;
  for (std::size_t record = 2; record < fixations.size(); record += 3)
    late.push_back(fixations[record] - fixations[record - 1]);
  EXPECT_TRUE(agrees(late, 300 * 0.2));
  EXPECT_EQ(outcome.summary.at("neutral_fixations"), outcome.summary.at("fixations"));
}

// Each chromosome serves as a replicate.
TEST_P(Neutral, HasTheSpectrumAndTheLinkageOfTheory) {
  constexpr int chromosomes = 150;
  constexpr int rows = 12;
  constexpr double theta = 4 * 100 * 2e-8 * 1e6;
  constexpr double rho_per_base = 4 * 100 * 2.5e-8;
  const Sample sample =
      run_experiment(folder, GetParam(),
                     {"individuals: 100, generations: 1000, chromosomes: 150, length_bp: 1e6, "
                      "mutation_rate: 2e-8, recombination_rate: 2.5e-8, sample_size: 100"})
          .sample;
  double harmonic = 0;
  for (int i = 1; i < rows; ++i) harmonic += 1.0 / i;
  std::vector<std::vector<double>> spectra(rows + 1, std::vector<double>(chromosomes));
  std::vector<double> segregating(chromosomes);
  std::vector<double> tajima_numerators(chromosomes);
  for (int site = 0; site < sample.sites(); ++site) {
    const auto copies = static_cast<int>(std::lround(rows * sample.frequency(site, 0, rows)));
    const std::int64_t chromosome = sample.chromosomes[site];
    ++spectra[copies][chromosome];
    if (copies % rows == 0) continue;
    ++segregating[chromosome];
    tajima_numerators[chromosome] += 2.0 * copies * (rows - copies) / (rows * (rows - 1)) - 1 / harmonic;
  }
  for (int copies = 1; copies < rows; ++copies)
    EXPECT_TRUE(agrees(spectra[copies], theta / copies)) << copies;
  EXPECT_TRUE(agrees(segregating, theta * harmonic));
  EXPECT_TRUE(agrees(tajima_numerators, 0));

  // Ohta and Kimura's ratio of expectations, as a difference whose expectation is 0.
  std::vector<double> excess(chromosomes);
  std::vector<double> squares(chromosomes);
  for (int site = 0; site < sample.sites(); ++site) {
    for (int other = site + 1;
         other < sample.sites() && sample.chromosomes[other] == sample.chromosomes[site]; other += 7) {
      const double rho = rho_per_base * static_cast<double>(sample.positions[other] - sample.positions[site]);
      const double p = sample.frequency(site);
      const double q = sample.frequency(other);
      const double square = std::pow(sample.disequilibrium(site, other), 2);
      squares[sample.chromosomes[site]] += square;
      excess[sample.chromosomes[site]] +=
          square - p * (1 - p) * q * (1 - q) * (10 + rho) / (22 + 13 * rho + rho * rho);
    }
  }
  EXPECT_TRUE(agrees(excess, 0));
  EXPECT_LT(estimate(excess).error, 0.06 * estimate(squares).mean);
}

TEST_P(Neutral, LosesHeterozygosityByOneOverTwoN) {
  const Outcome outcome = run_experiment(
      folder, GetParam(),
      {"generations: 30, record_every: 30, recombination_rate: 1e-8, replicates: 500",
       "op: genetics.random_founders, individuals: 15, chromosomes: 5, sites_per_chromosome: 20"});
  EXPECT_DOUBLE_EQ(outcome.series.at("pi").front(), 100 * 0.5 * 30 / 29);
  EXPECT_TRUE(agrees(outcome.summary.at("pi"), outcome.series.at("pi").front() * std::pow(1 - 1.0 / 30, 30)));
}

TEST_P(Neutral, LosesDisequilibriumByRecombinationAndDrift) {
  std::vector<std::string> places;
  for (int chromosome = 1; chromosome <= 200; ++chromosome) {
    for (const int position : {1, 5'000'001}) places.push_back(fmt::format("{} {}", chromosome, position));
  }
  const std::string founders = founders_with(folder, places, "1|1 1|0 0|1 0|0");
  std::vector<double> means;
  for (int seed = 0; seed < 12; ++seed) {
    const Sample sample = run_experiment(folder, GetParam(),
                                         {fmt::format("individuals: 40, sample_size: 40, generations: 10, "
                                                      "recombination_rate: 1e-8, random_seed: {}",
                                                      seed),
                                          founders})
                              .sample;
    double& mean = means.emplace_back();
    for (int site = 0; site < sample.sites(); site += 2) mean += sample.disequilibrium(site, site + 1) / 200;
  }
  EXPECT_TRUE(agrees(means, 0.25 * std::pow((1 + std::exp(-0.1)) / 2 * (1 - 1.0 / 80), 10)));
}

// 42,000 mutations on 3,000 bases and 14 rows: every word gets many at once.
TEST_P(Neutral, LosesNoMutationInACrowd) {
  const Outcome outcome =
      run_experiment(folder, GetParam(),
                     {"individuals: 7, sample_size: 7, generations: 1, chromosomes: 3, length_bp: 1000, "
                      "mutation_rate: 1, recombination_rate: 0, replicates: 3"});
  EXPECT_EQ(outcome.summary.at("singletons"), outcome.summary.at("segregating_sites"));
  EXPECT_NEAR(estimate(outcome.summary.at("singletons")).mean, 42'000, 4 * std::sqrt(42'000 / 3));
  const Sample& sample = outcome.sample;
  EXPECT_EQ(sample.sites(), outcome.summary.at("singletons").front());
  for (int row = 0; row < sample.rows; ++row) {
    EXPECT_NEAR(std::ranges::count_if(sample.alleles, [&](const auto& site) { return site[row] != 0; }), 3000,
                4.5 * std::sqrt(3000));
  }
  EXPECT_EQ(std::ranges::min(sample.positions), 1);
  EXPECT_EQ(std::ranges::max(sample.positions), 1000);
}

}  // namespace
}  // namespace kiln::test::simulate
