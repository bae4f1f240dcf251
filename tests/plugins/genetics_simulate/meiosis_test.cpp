// The gametes of one founder who is 1|0 at every site show each change of strand.
#include <cmath>

#include "plugins/genetics/helpers.hpp"
#include "plugins/genetics_simulate/experiment.hpp"

namespace kiln::test::simulate {
namespace {

KILN_ON_EVERY_DEVICE(Meiosis);

Sample gametes_of(const TempFolder& folder, const std::string& device, const std::vector<std::string>& places,
                  const std::string& params, int individuals = 4000) {
  return run_experiment(
             folder, device,
             {fmt::format("individuals: {0}, sample_size: {0}, generations: 1, {1}", individuals, params),
              founders_with(folder, places, "1|0")})
      .sample;
}

std::vector<std::string> evenly_spaced(int sites, int spacing) {
  std::vector<std::string> places(sites);
  for (int i = 0; i < sites; ++i) places[i] = fmt::format("1 {}", 1 + i * spacing);
  return places;
}

double haldane(double morgans) { return (1 - std::exp(-2 * morgans)) / 2; }
double binomial_bound(double chance, int trials) { return 4.5 * std::sqrt(chance * (1 - chance) / trials); }

std::vector<double> changes_of_strand(const Sample& sample) {
  std::vector<double> counts(sample.rows);
  for (int site = 1; site < sample.sites(); ++site) {
    for (int row = 0; row < sample.rows; ++row)
      counts[row] += sample.alleles[site][row] != sample.alleles[site - 1][row];
  }
  return counts;
}

TEST_P(Meiosis, IsMendelianAtEveryPositionAndFollowsHaldane) {
  const Sample sample =
      gametes_of(folder, GetParam(), evenly_spaced(301, 1'000'000), "recombination_rate: 1e-8");
  ASSERT_EQ(sample.sites(), 301);
  for (int site = 0; site < sample.sites(); ++site) {
    EXPECT_NEAR(sample.frequency(site), 0.5, binomial_bound(0.5, sample.rows)) << site;
    EXPECT_NEAR(sample.recombinants(0, site), haldane(0.01 * site),
                binomial_bound(haldane(0.01 * site), sample.rows))
        << site;
  }
}

// A human meiosis has 35 crossovers; 150 exceed every batch and list that a variant holds.
TEST_P(Meiosis, HasPoissonCountsWithoutACapThatGametesDoNotShare) {
  for (const double morgans : {0.3, 35.0, 150.0}) {
    constexpr int gaps = 3000;
    const Sample sample = gametes_of(folder, GetParam(), evenly_spaced(gaps + 1, 1000),
                                     fmt::format("recombination_rate: {}", morgans / (1000 * gaps)), 500);
    const std::vector<double> counts = changes_of_strand(sample);
    const double chance = haldane(morgans / gaps);
    const double mean = gaps * chance;
    std::vector<double> squares;
    std::vector<double> products;
    for (std::size_t row = 1; row < counts.size(); ++row) {
      squares.push_back(std::pow(counts[row] - mean, 2));
      products.push_back((counts[row] - mean) * (counts[row - 1] - mean));
    }
    EXPECT_TRUE(agrees(counts, mean));
    EXPECT_TRUE(agrees(squares, mean * (1 - chance)));
    EXPECT_TRUE(agrees(products, 0));
  }
}

TEST_P(Meiosis, KeepsASmallRate) {
  const Sample sample = gametes_of(folder, GetParam(), {"1 1", "1 101"}, "recombination_rate: 2e-6", 200'000);
  EXPECT_NEAR(sample.recombinants(0, 1), 2e-4, binomial_bound(2e-4, sample.rows));
}

TEST_P(Meiosis, AssortsManyChromosomesIndependently) {
  std::vector<std::string> places;
  for (int chromosome = 1; chromosome <= 70; ++chromosome) {
    for (const int position : {5, 900}) places.push_back(fmt::format("{} {}", chromosome, position));
  }
  const Sample sample = gametes_of(folder, GetParam(), places, "recombination_rate: 0");
  for (int site = 0; site < sample.sites(); site += 2) {
    EXPECT_EQ(sample.recombinants(site, site + 1), 0);
    for (const int distance : {2, 4, 64}) {
      if (site < distance) continue;
      EXPECT_NEAR(sample.recombinants(site - distance, site), 0.5, binomial_bound(0.5, sample.rows)) << site;
    }
  }
}

TEST_P(Meiosis, ResolvesOneBaseOfThreeBillionAndKeepsFlatStretches) {
  folder.write("map.txt", "chr1 a 0 1\nchr1 b 0 2999999990\nchr1 c 20 2999999991\nchr1 d 20 3000000000\n");
  const Sample sample = gametes_of(
      folder, GetParam(), {"1 3000000000", "1 1", "1 2999999991", "1 2999999990"}, "genetic_map: map.txt");
  EXPECT_THAT(sample.positions, testing::ElementsAre(1, 2999999990, 2999999991, 3000000000));
  EXPECT_EQ(sample.recombinants(0, 1), 0);
  EXPECT_NEAR(sample.recombinants(1, 2), haldane(0.2), binomial_bound(haldane(0.2), sample.rows));
  EXPECT_EQ(sample.recombinants(2, 3), 0);
}

TEST_P(Meiosis, FollowsARealMap) {
  const auto reference = test_data("genetics/map_reference.json");
  if (!reference) GTEST_SKIP() << "no test data";
  const Value::Map places =
      genetics::at(genetics::load_json(*reference), "files", "hapmap_GRCh37_chr20_1-2Mb.txt", "cM_at")
          .as_map();
  std::vector<std::string> sites;
  for (const auto& [position, centimorgans] : places) sites.push_back("20 " + position);
  for (const char* name : {"hapmap_GRCh37_chr20_1-2Mb.txt", "plink_GRCh37_chr20_1-2Mb.map"}) {
    const Sample sample =
        gametes_of(folder, GetParam(), sites,
                   fmt::format("genetic_map: '{}'", (reference->parent_path() / name).string()), 100'000);
    for (int site = 1; site < sample.sites(); ++site) {
      const double chance =
          haldane((places[site].second.as_number() - places[site - 1].second.as_number()) / 100);
      EXPECT_NEAR(sample.recombinants(site - 1, site), chance, binomial_bound(chance, sample.rows));
    }
  }
}

}  // namespace
}  // namespace kiln::test::simulate
