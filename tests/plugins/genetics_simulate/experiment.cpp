#include "plugins/genetics_simulate/experiment.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "plugins/genetics/helpers.hpp"

namespace kiln::test::simulate {
namespace {

std::map<std::string, std::vector<double>> load_records(const std::filesystem::path& path) {
  const formats::TextTable table(path);
  std::map<std::string, std::vector<double>> columns;
  for (std::int64_t i = 0; i < table.size(); ++i) {
    const formats::TextRow row = table.row(i);
    for (std::size_t column = 0; column < table.columns().size(); ++column) {
      columns[table.columns()[column]].push_back(table.number(row, column));
    }
  }
  return columns;
}

Sample load_sample(const TempFolder& folder) {
  const HostArray matrix = load_npy(folder / "haplotypes.npy");
  const HostArray table = load_npy(folder / "sites.npy");
  const std::vector<double> words = matrix.values();
  const std::vector<double> fields = table.values();
  Sample sample;
  sample.rows = static_cast<int>(matrix.shape[1]);
  for (std::int64_t column = 0; column < table.shape[0]; ++column) {
    const double* site = &fields[column * table.shape[1]];
    if (site[0] < 0) continue;
    sample.chromosomes.push_back(static_cast<std::int64_t>(site[0]));
    sample.positions.push_back(static_cast<std::int64_t>(site[1]));
    auto& alleles = sample.alleles.emplace_back(sample.rows);
    for (int row = 0; row < sample.rows; ++row) {
      alleles[row] =
          static_cast<std::uint32_t>(words[row * matrix.shape[2] + column / 32]) >> column % 32 & 1;
    }
  }
  return sample;
}

}  // namespace

Estimate estimate(const std::vector<double>& values) {
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return {mean, std::sqrt(squares / (count - 1) / count)};
}

testing::AssertionResult agrees(const std::vector<double>& values, double expected, double expected_error) {
  const auto [mean, error] = estimate(values);
  const bool is_close = std::abs(mean - expected) <= 4 * std::hypot(error, expected_error);
  return testing::AssertionResult(is_close) << fmt::format("{} +- {} against {}", mean, error, expected);
}

double Sample::frequency(int site, int first_row, int end_row) const {
  if (end_row < 0) end_row = rows;
  return std::accumulate(alleles[site].begin() + first_row, alleles[site].begin() + end_row, 0.0) /
         (end_row - first_row);
}

double Sample::recombinants(int site, int other) const {
  return std::inner_product(alleles[site].begin(), alleles[site].end(), alleles[other].begin(), 0.0,
                            std::plus(), std::not_equal_to()) /
         rows;
}

double Sample::disequilibrium(int site, int other) const {
  const int both = std::inner_product(alleles[site].begin(), alleles[site].end(), alleles[other].begin(), 0);
  return static_cast<double>(both) / rows - frequency(site) * frequency(other);
}

Outcome run_experiment(const TempFolder& folder, const std::string& device, const Experiment& experiment) {
  const bool has_founders = !experiment.founders.empty();
  const bool has_series = experiment.params.find("record_every") != std::string::npos;
  const bool has_sample = experiment.params.find("sample_size:") != std::string::npos;
  // Each variant takes seconds to compile. The tests of identity show that one stands for all.
  const bool is_free = experiment.params.find("macros:") == std::string::npos;
  const std::string pins = is_free ? ", macros: {KERNEL: resident}" : "";
  std::string steps = has_founders ? fmt::format("- {{id: founders, {}}}\n", experiment.founders) : "";
  steps +=
      fmt::format("- {{op: genetics.simulate, {}{}}}\n",
                  has_founders ? "inputs: {haplotypes: founders.haplotypes, sites: founders.sites}, " : "",
                  experiment.params + pins);
  steps += "- {op: genetics.write_records, path: summary.tsv}\n";
  if (has_series)
    steps += "- {op: genetics.write_records, inputs: {records: simulate.series}, path: series.tsv}\n";
  if (has_sample) {
    steps +=
        "- {op: io.write, inputs: {array: simulate.haplotypes}, path: haplotypes.npy}\n"
        "- {op: io.write, inputs: {array: simulate.sites}, path: sites.npy}\n";
  }
  RunSettings settings = experiment.settings;
  settings.device = device;
  Outcome outcome{run_steps(folder, steps, settings), load_records(folder / "summary.tsv"), {}, {}};
  if (has_series) outcome.series = load_records(folder / "series.tsv");
  if (has_sample) outcome.sample = load_sample(folder);
  return outcome;
}

std::string founders_with(const TempFolder& folder, const std::vector<std::string>& places,
                          const std::string& genotypes) {
  std::vector<std::string> records(places.size());
  std::ranges::transform(places, records.begin(), [&](const std::string& place) {
    return fmt::format("{} A T {}", place, genotypes);
  });
  folder.write("founders.vcf",
               genetics::vcf_text(static_cast<int>(std::ranges::count(genotypes, ' ')) + 1, records));
  return "op: genetics.read_vcf, path: founders.vcf";
}

}  // namespace kiln::test::simulate
