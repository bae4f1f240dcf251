// Selection on sites and on a trait, against theory, SLiM and sums made here.
#include <algorithm>
#include <array>
#include <cmath>

#include "plugins/genetics/helpers.hpp"
#include "plugins/genetics_simulate/experiment.hpp"

namespace kiln::test::simulate {
namespace {

KILN_ON_EVERY_DEVICE(Selection);

TEST_P(Selection, MatchesSlimThroughTheShippedPipeline) {
  const auto file = test_data("genetics/slim_reference.json");
  if (!file) GTEST_SKIP() << "no test data";
  run_pipeline(shipped_pipeline("genetics_wright_fisher"),
               {GetParam(),
                {{"individuals", "200"},
                 {"length_bp", "1000000"},
                 {"generations", "2000"},
                 {"mutation_rate", "2.5e-7"},
                 {"recombination_rate", "2.5e-7"},
                 {"mutation_classes", "[{fraction: 0.5, s: 0}, {fraction: 0.5, s: -0.02, h: 0.25}]"},
                 {"replicates", GetParam() == "cpu" ? "16" : "2000"},
                 {"random_seed", "1"},
                 {"output", (folder / "runs.tsv").string()}}});
  const Value reference = genetics::load_json(*file);
  for (const auto& [name, result] : member(reference, "results").as_map()) {
    EXPECT_TRUE(agrees(genetics::column_of(folder / "runs.tsv", name), member(result, "mean").as_number(),
                       member(result, "se").as_number()))
        << name;
  }
}

TEST_P(Selection, FixesWithKimurasChance) {
  for (const double s : {0.06, -0.04}) {
    const Outcome outcome = run_experiment(
        folder, GetParam(),
        {fmt::format(
             "generations: 200, recombination_rate: 0, replicates: 1000, founder_classes: [{{s: {}}}]", s),
         "op: genetics.random_founders, individuals: 15, sites_per_chromosome: 1, frequency: 0.2"});
    EXPECT_TRUE(agrees(outcome.summary.at("fixations"), std::expm1(-30 * s * 0.2) / std::expm1(-30 * s)));
  }
}

TEST_P(Selection, WeighsGenotypesByOneOnePlusHsAndOnePlusS) {
  const std::string founders = founders_with(folder, {"1 7"}, "1|1 1|0 0|1 0|0");
  for (const auto& [s, h] : {std::pair{-1.0, 0.0}, {-3.0, 0.2}, {0.5, 2.0}, {-0.4, 1.0}}) {
    const Outcome outcome =
        run_experiment(folder, GetParam(),
                       {fmt::format("individuals: 20000, sample_size: 20000, generations: 1, record_every: "
                                    "1, recombination_rate: 0, "
                                    "founder_classes: [{{s: {}, h: {}}}]",
                                    s, h),
                        founders});
    const double homozygous = std::max(1 + s, 0.0);
    const double mean = (homozygous + 2 * (1 + h * s) + 1) / 4;
    EXPECT_NEAR(outcome.series.at("mean_fitness").front(), mean, 1e-9);
    EXPECT_NEAR(outcome.sample.frequency(0), (homozygous + 1 + h * s) / 4 / mean, 4 * 0.5 / 200);
  }
}

TEST_P(Selection, BalancesMutation) {
  const Outcome outcome = run_experiment(folder, GetParam(),
                                         {"individuals: 1000, generations: 60, replicates: 16, chromosomes: "
                                          "10, length_bp: 1e6, mutation_rate: 1e-8, "
                                          "recombination_rate: 1e-7, mutation_classes: [{s: -0.4, h: 0.5}]"});
  EXPECT_TRUE(agrees(outcome.summary.at("mean_fitness"), std::exp(-2 * 0.1)));
  // pi is twice the sum of the frequencies, each mu / (h s).
  EXPECT_TRUE(agrees(outcome.summary.at("pi"), 2 * 0.1 / 0.2));
}

TEST_P(Selection, ReportsWhatItsHaplotypesHold) {
  const Outcome outcome =
      run_experiment(folder, GetParam(),
                     {"individuals: 133, sample_size: 133, generations: 700, length_bp: [70000, 1, 30001], "
                      "mutation_rate: 3e-6, "
                      "recombination_rate: 1e-5, mutation_classes: [{s: -0.004, h: 0.3}], replicates: 8"});
  const Sample& sample = outcome.sample;
  double pi = 0;
  int singletons = 0;
  std::vector<double> fitness(133, 1);
  for (int site = 0; site < sample.sites(); ++site) {
    const double p = sample.frequency(site);
    ASSERT_TRUE(p > 0 && p < 1);
    pi += 2 * p * (1 - p) * 266 / 265;
    singletons += std::lround(266 * p) == 1;
    for (std::size_t i = 0; i < fitness.size(); ++i) {
      fitness[i] *= std::array{1.0, 1 - 0.3 * 0.004,
                               1 - 0.004}[sample.alleles[site][2 * i] + sample.alleles[site][2 * i + 1]];
    }
  }
  EXPECT_GT(outcome.summary.at("fixations")[0], 0);
  EXPECT_EQ(outcome.summary.at("segregating_sites")[0], sample.sites());
  EXPECT_EQ(outcome.summary.at("singletons")[0], singletons);
  EXPECT_NEAR(outcome.summary.at("pi")[0], pi, 1e-9);
  EXPECT_NEAR(outcome.summary.at("mean_fitness")[0], estimate(fitness).mean, 1e-8);
}

TEST_P(Selection, RefusesToGoOnWhenAllAreDead) {
  EXPECT_THAT(error_of([&] {
                run_experiment(folder, GetParam(),
                               {"generations: 3, recombination_rate: 0, founder_classes: [{s: -1, h: 1}]",
                                founders_with(folder, {"1 7"}, "1|0 0|1")});
              }),
              HasSubstr("replicate 1 died out: in generation 0"));
}

KILN_ON_EVERY_DEVICE(Trait);

const std::string many_founders =
    "op: genetics.random_founders, individuals: 1000, chromosomes: 10, sites_per_chromosome: 30";

/// For some seeds, the change of the genetic mean in one generation, less what `predict` makes of the
/// founders' genetic variance.
template <class Predict>
std::vector<double> surprises(const TempFolder& folder, const std::string& device, const std::string& params,
                              Predict predict) {
  std::vector<double> values;
  for (int seed = 0; seed < 8; ++seed) {
    const Outcome outcome = run_experiment(
        folder, device,
        {fmt::format(
             "generations: 1, record_every: 1, recombination_rate: 1e-8, replicates: 8, random_seed: {}, "
             "founder_classes: [{{effect_sd: 0.08}}], {}",
             seed, params),
         fmt::format("{}, random_seed: {}", many_founders, seed)});
    const double variance = outcome.series.at("genetic_variance").front();
    EXPECT_NEAR(variance, 300 * 0.5 * 0.08 * 0.08, 0.35);
    values.push_back(estimate(outcome.summary.at("genetic_mean")).mean - predict(variance));
  }
  EXPECT_LT(estimate(values).error, 0.015);
  return values;
}

TEST_P(Trait, FollowsTheBreedersEquation) {
  EXPECT_TRUE(
      agrees(surprises(folder, GetParam(), "selection: truncation, kept_fraction: 0.1, heritability: 0.4",
                       [](double variance) { return 1.755 * 0.4 * std::sqrt(variance / 0.4); }),
             0));
}

TEST_P(Trait, MovesTowardsAGaussianOptimum) {
  EXPECT_TRUE(agrees(
      surprises(folder, GetParam(), "selection: gaussian, optimum: -2, width: 2, environmental_variance: 1.5",
                [](double variance) { return -2 * variance / (variance + 1.5 + 4); }),
      0));
}

// With a width that cuts off no one, the change is the covariance of value and fitness over the mean fitness.
TEST_P(Trait, MovesTowardsAQuadraticOptimum) {
  EXPECT_TRUE(agrees(surprises(folder, GetParam(), "selection: quadratic, optimum: 5, width: 9",
                               [](double variance) { return 2 * 5 * variance / (81 - 25 - variance); }),
                     0));
}

// Mutation makes the columns renew, and selection fixes each founder's allele whose effect is positive.
TEST_P(Trait, KeepsFixedAllelesInThePhenotype) {
  const std::string founders = founders_with(folder, {"1 10", "2 20", "3 30", "3 40"}, "1|0 0|1");
  folder.write("effects.tsv",
               "chromosome\tposition\tyield\nchr3\t30\t0.25\nchr1\t10\t1.5\nchr2\t20\t-0.75\nchr9\t1\t4\n");
  const Outcome outcome = run_experiment(
      folder, GetParam(),
      {"individuals: 60, generations: 40, round_generations: 3, length_bp: 100, mutation_rate: 1e-3, "
       "recombination_rate: 0, "
       "effects: effects.tsv, effects_column: yield, macros: {KERNEL: resident, TRAIT_SUM: columns}, "
       "selection: truncation, kept_fraction: 0.3, replicates: 8",
       founders});
  EXPECT_THAT(outcome.summary.at("genetic_mean"),
              testing::Each(testing::DoubleNear(1.5 + 0.75 + 0.25, 1e-5)));
  EXPECT_THAT(outcome.summary.at("mean_fitness"), testing::Each(testing::DoubleNear(0.3, 1e-12)));
  EXPECT_THAT(outcome.report.warnings,
              testing::Contains(HasSubstr("match no founder's site were skipped: 1")));
}

}  // namespace
}  // namespace kiln::test::simulate
