// Demes models, from sizes to ancestry.
#include <cmath>

#include "plugins/genetics/helpers.hpp"
#include "plugins/genetics_simulate/experiment.hpp"

namespace kiln::test::simulate {
namespace {

KILN_ON_EVERY_DEVICE(Demography);

Outcome run_demes(const TempFolder& folder, const std::string& device, const std::string& model,
                  const std::string& params, const std::string& founders = "") {
  folder.write("model.yaml", model);
  return run_experiment(folder, device,
                        {"demography: model.yaml, recombination_rate: 0, " + params, founders});
}

TEST_P(Demography, HasEachGenerationsSize) {
  const Outcome outcome = run_demes(folder, GetParam(), R"(
time_units: years
generation_time: 2
demes:
  - name: a
    epochs:
      - {start_size: 10, end_time: 220}
      - {start_size: 3, end_time: 20}
      - {start_size: 4, end_size: 32, end_time: 14}
      - {start_size: 10, end_size: 20, size_function: linear, end_time: 10}
  - {name: b, ancestors: [a], epochs: [{start_size: 5, end_time: 3}, {start_size: 6}]}
)",
                                    "length_bp: 1, record_every: 1");
  std::vector<double> expected(101, 10);
  expected.insert(expected.end(), 100, 3);
  expected.insert(expected.end(), {8, 16, 32, 15, 20, 5, 5, 5, 6, 6});
  EXPECT_EQ(outcome.series.at("individuals"), expected);
}

/// The share of the ancestry of the last deme's sample that comes from `marked`. That deme descends from one
/// haplotype of the founder, and `plain` from the other or the same, at each of many unlinked sites.
double marked_share(const TempFolder& folder, const std::string& device, const std::string& rest) {
  const Sample sample =
      run_demes(folder, device, R"(
time_units: generations
demes:
  - {name: marked, epochs: [{start_size: 1, end_time: 10}, {start_size: 1}]}
  - {name: plain, epochs: [{start_size: 1}]}
)" + rest,
                "burn_in: 60, sample_size: 20000",
                "op: genetics.random_founders, individuals: 1, chromosomes: 16, sites_per_chromosome: 1")
          .sample;
  for (int site = 0; site < sample.sites(); ++site) {
    if (sample.frequency(site, 0, 2) == 1 && sample.frequency(site, 2, 4) == 0)
      return sample.frequency(site, 4);
  }
  return NAN;
}

TEST_P(Demography, MixesAncestorsMigrantsAndPulses) {
  const auto share = [&](const std::string& ancestry, const std::string& events) {
    return marked_share(
        folder, GetParam(),
        fmt::format("  - {{name: mixed, start_time: 4, {}, epochs: [{{start_size: 20000}}]}}\n{}", ancestry,
                    events));
  };
  const double bound = 4 * std::sqrt(4 * 0.25 / 20000);
  EXPECT_NEAR(share("ancestors: [marked, plain], proportions: [0.3, 0.7]", ""), 0.3, bound);
  EXPECT_EQ(share("ancestors: [plain]", ""), 0);
  EXPECT_NEAR(share("ancestors: [plain]",
                    "migrations: [{source: marked, dest: mixed, rate: 0.2, start_time: 3, end_time: 1}]"),
              1 - 0.8 * 0.8, bound);
  // Of two pulses at one time, the second replaces part of the first.
  EXPECT_NEAR(share("ancestors: [plain]",
                    "pulses: [{sources: [marked], dest: mixed, time: 2, proportions: [0.6]},"
                    " {sources: [plain], dest: mixed, time: 2, proportions: [0.25]}]"),
              0.6 * 0.75, bound);
  // Migrants replace only those whom no pulse brought.
  EXPECT_NEAR(share("ancestors: [plain]",
                    "migrations: [{source: marked, dest: mixed, rate: 0.5, start_time: 2, end_time: 1}]\n"
                    "pulses: [{sources: [plain], dest: mixed, time: 2, proportions: [0.6]}]"),
              0.4 * 0.5, bound);
}

TEST_P(Demography, SelfsAndClones) {
  const auto heterozygotes = [&](const std::string& rates, const std::string& genotypes) {
    const Sample sample =
        run_demes(
            folder, GetParam(),
            fmt::format("time_units: generations\ndemes: [{{name: a, epochs: [{{start_size: 20000, {}}}]}}]",
                        rates),
            "burn_in: 1, sample_size: 20000", founders_with(folder, {"1 5"}, genotypes))
            .sample;
    double count = 0;
    for (int row = 0; row < sample.rows; row += 2)
      count += sample.alleles[0][row] != sample.alleles[0][row + 1];
    return count / 20000;
  };
  const double bound = 4 * std::sqrt(0.25 / 20000);
  EXPECT_NEAR(heterozygotes("selfing_rate: 0.6", "1|1 0|0"), 0.4 * 0.5, bound);
  EXPECT_NEAR(heterozygotes("selfing_rate: 1", "1|0 1|0"), 0.5, bound);
  EXPECT_NEAR(heterozygotes("cloning_rate: 0.6", "1|0 1|0"), 0.6 + 0.4 * 0.5, bound);
  EXPECT_NEAR(heterozygotes("cloning_rate: 0.5, selfing_rate: 0.5", "1|1 0|0"), 0.25 * 0.5, bound);
}

TEST_P(Demography, PlansForWhatIsolatedDemesFix) {
  const Outcome outcome = run_demes(folder, GetParam(), R"(
time_units: generations
demes: [{name: a, epochs: [{start_size: 2}]}, {name: b, epochs: [{start_size: 2}]}]
)",
                                    "burn_in: 600, length_bp: 1e6, mutation_rate: 1e-5, sample_size: 1");
  EXPECT_NEAR(outcome.sample.sites(), 2 * 10 * 600, 700);
  EXPECT_EQ(reported(outcome.report, "simulate", "columns"),
            reported(outcome.report, "simulate", "planned_columns"));
}

TEST_P(Demography, PipelineSamplesEachDeme) {
  const auto model = folder.write("model.yaml", R"(
time_units: generations
demes:
  - {name: root, epochs: [{start_size: 40, end_time: 40}]}
  - {name: north, ancestors: [root], epochs: [{start_size: 40}]}
  - {name: south, ancestors: [root], epochs: [{start_size: 40}]}
)");
  const auto path = [&](const char* name) { return (folder / name).string(); };
  const Report report =
      run_pipeline(shipped_pipeline("genetics_demography"), {GetParam(),
                                                             {{"model", model.string()},
                                                              {"mutation_rate", "2e-6"},
                                                              {"recombination_rate", "5e-6"},
                                                              {"sample_size", "10"},
                                                              {"replicates", "2"},
                                                              {"output", path("series.tsv")},
                                                              {"plot", path("series.png")},
                                                              {"vcf", path("sample.vcf")},
                                                              {"statistics", path("sample.json")}}});
  EXPECT_THAT(genetics::column_of(folder / "series.tsv", "generation"),
              testing::ElementsAre(0, 100, 200, 300, 400, 440, 0, 100, 200, 300, 400, 440));
  EXPECT_THAT(formats::read_text(folder / "sample.vcf"), HasSubstr("north_10\tsouth_1\t"));
  EXPECT_GT(std::filesystem::file_size(folder / "series.png"), 1000);
  // Half of the pairs are from different demes, and 40 generations further apart.
  EXPECT_NEAR(reported(report, "statistics", "pi").as_number(), 2 * 2 * (80 + 0.5 * 40), 60);
}

}  // namespace
}  // namespace kiln::test::simulate
