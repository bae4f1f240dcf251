#include "statistics/statistics.hpp"

#include <algorithm>
#include <iterator>
#include <kiln/error.hpp>

#include "common/host_memory.hpp"
#include "common/json_file.hpp"
#include "formats/line_plot.hpp"
#include "formats/staging.hpp"
#include "statistics/diversity.hpp"

namespace kiln::genetics {
namespace statistics {
namespace {

constexpr std::size_t most_populations = 1024;

struct Settings {
  std::optional<std::filesystem::path> path;
  std::optional<std::filesystem::path> spectrum_plot;
  std::optional<std::filesystem::path> ld_plot;
  std::int64_t ld_distance;
  std::int64_t ld_bins;
  double ld_min_frequency;
};

std::vector<Site> checked_sites(Context& context, const HaplotypeLayout& layout, const Slab& slab) {
  std::vector<Site> sites = context.download<Site>(slab.input("sites").data, layout.columns());
  layout.check(sites);
  return sites;
}

class Survey {
 public:
  Survey(Context& context, const HaplotypeLayout& layout, const Slab& slab)
      : layout_(layout),
        matrix_(context, layout, slab.input("haplotypes")),
        sites_(checked_sites(context, layout, slab)),
        columns_(columns_in_order(sites_)),
        records_(group_into_records(columns_, sites_)),
        counts_(matrix_.count()),
        is_phased_(std::ranges::none_of(complete_snps(counts_), [&](Record record) {
          return (sites_[record.front()].flags & Site::unphased) != 0;
        })) {}

  [[nodiscard]] std::vector<std::int64_t> spectrum() const {
    return spectrum_of(complete_snps(counts_), counts_);
  }

  [[nodiscard]] Value::Map results() const {
    Value::Map result = diversity(counts_);
    // The definition asks for haplotypes, so the correlation of dosages gets another name.
    Value::Map snps = find(result, "complete_biallelic_snps")->as_map();
    set(snps, is_phased_ ? "mean_r2_adjacent" : "mean_dosage_r2_adjacent", adjacent_r2());
    set(result, "complete_biallelic_snps", snps);
    set(result, "records", records_.size());
    if (layout_.populations.size() > 1) add_populations(result);
    return result;
  }

  [[nodiscard]] std::vector<Linkage> decay(const Settings& settings) const {
    std::vector<Locus> loci = common_loci(settings.ld_min_frequency);
    const auto place = [&](const Locus& locus) {
      return std::pair(sites_[locus.column].chromosome, locus.position);
    };
    std::ranges::stable_sort(loci, {}, place);
    for (Locus& locus : loci) {
      const std::pair reach(place(locus).first, locus.position + settings.ld_distance);
      locus.partners_end = std::ranges::upper_bound(loci, reach, {}, place) - loci.begin();
    }
    const std::int64_t width = ceil_div(settings.ld_distance, settings.ld_bins);
    return matrix_.linkage(loci, ceil_div(settings.ld_distance, width), width, is_phased_);
  }

 private:
  [[nodiscard]] std::vector<Record> complete_snps(const AlleleCounts& counts) const {
    std::vector<Record> snps;
    std::ranges::copy_if(records_, std::back_inserter(snps), [&](Record record) {
      return (sites_[record.front()].flags & Site::not_biallelic_snp) == 0 &&
             counts.called[record.front()] == counts.haplotypes;
    });
    return snps;
  }

  [[nodiscard]] Value::Map diversity(const AlleleCounts& counts) const {
    const std::vector<Record> chosen = complete_snps(counts);
    const Diversity snps(chosen, counts);
    const Diversity all(records_, counts);
    const std::vector<std::int64_t> alts = spectrum_of(chosen, counts);
    return {{"samples", counts.haplotypes / 2},
            {"complete_biallelic_snps", Value::Map{{"records", snps.records},
                                                   {"segregating_sites", snps.segregating_sites},
                                                   {"pi", snps.pi},
                                                   {"theta_w", snps.theta_w},
                                                   {"tajima_d", snps.tajima_d(counts.haplotypes)},
                                                   {"sfs_alt", Value::list_of(alts)},
                                                   {"sfs_folded", Value::list_of(folded(alts))}}},
            {"all_records", Value::Map{{"segregating_sites", all.segregating_sites},
                                       {"pi", all.pi},
                                       {"theta_w_per_site_n", all.theta_w}}}};
  }

  void add_populations(Value::Map& result) const {
    const std::vector<std::string>& names = layout_.populations;
    std::vector<AlleleCounts> counts;
    Value::Map within;
    Value::List between;
    for (int second = 0; second < std::ssize(names); ++second) {
      counts.push_back(matrix_.count(second));
      within.emplace_back(names[second], diversity(counts.back()));
      for (int first = 0; first < second; ++first) {
        const Divergence pair = divergence_of(records_, counts[first], counts[second]);
        between.emplace_back(Value::Map{
            {"first", names[first]}, {"second", names[second]}, {"fst", pair.fst}, {"dxy", pair.dxy}});
      }
    }
    set(result, "populations", within);
    set(result, "population_pairs", between);
  }

  [[nodiscard]] std::vector<Locus> common_loci(double min_frequency) const {
    std::vector<Locus> loci;
    for (const Record record : complete_snps(counts_)) {
      const std::int64_t carriers = counts_.carriers[record.front()];
      const std::int64_t minor = std::min(carriers, counts_.haplotypes - carriers);
      if (minor > 0 &&
          static_cast<double>(minor) / static_cast<double>(counts_.haplotypes) >= min_frequency) {
        loci.push_back({record.front(), sites_[record.front()].position, 0, carriers});
      }
    }
    return loci;
  }

  [[nodiscard]] double adjacent_r2() const {
    std::vector<Locus> loci = common_loci(0.05);
    for (std::int64_t i = 0; i < std::ssize(loci); ++i)
      loci[i].partners_end = std::min(i + 2, std::ssize(loci));
    return matrix_.linkage(loci, 1, 0, is_phased_).front().mean_r2;
  }

  const HaplotypeLayout& layout_;
  SiteMatrix matrix_;
  std::vector<Site> sites_;
  std::vector<std::int64_t> columns_;
  std::vector<Record> records_;
  AlleleCounts counts_;
  bool is_phased_;  // Of the records that LD is measured on.
};

formats::LinePlot spectrum_plot(const std::vector<std::int64_t>& spectrum, double theta) {
  formats::Series observed{.name = "observed"};
  formats::Series neutral{.name = "neutral, constant size"};
  const auto haplotypes = static_cast<double>(spectrum.size() - 1);
  const std::vector<std::int64_t> minor = folded(spectrum);
  for (std::size_t i = 1; i < minor.size(); ++i) {
    const auto k = static_cast<double>(i);
    observed.points.push_back({k, static_cast<double>(minor[i])});
    neutral.points.push_back({k, theta / k + (2 * k < haplotypes ? theta / (haplotypes - k) : 0)});
  }
  return {"Site frequency spectrum", "copies of the minor allele", "SNPs", {observed, neutral}};
}

Value measure_decay(Context& context, const Survey& survey, const Settings& settings) {
  const std::int64_t width = ceil_div(settings.ld_distance, settings.ld_bins);
  Value::List bins;
  formats::Series curve;
  for (const Linkage& bin : survey.decay(settings)) {
    const std::int64_t from = std::ssize(bins) * width;
    const std::int64_t to = std::min(from + width, settings.ld_distance);
    bins.emplace_back(Value::Map{
        {"up_to_bp", to}, {"pairs", bin.pairs}, {"mean_r2", bin.mean_r2}, {"sigma_d2", bin.sigma_d2}});
    curve.points.push_back({static_cast<double>(from + to) / 2, bin.mean_r2});
  }
  if (settings.ld_plot) {
    formats::write_line_plot(formats::stage(context, *settings.ld_plot),
                             {"Linkage disequilibrium", "distance (bp)", "mean r^2", {curve}});
  }
  return bins;
}

void run(Context& context, const Slab& slab, const HaplotypeLayout& layout, const Settings& settings) {
  const Survey survey(context, layout, slab);
  Value::Map results = survey.results();
  if (settings.ld_distance > 0) set(results, "ld_decay", measure_decay(context, survey, settings));
  const Value& snps = *find(results, "complete_biallelic_snps");
  for (const char* name : {"segregating_sites", "pi", "theta_w", "tajima_d"})
    context.report(name, member(snps, name));

  const std::vector<std::int64_t> spectrum = survey.spectrum();
  if (slab.outputs.contains("spectrum"))
    std::ranges::copy(spectrum, slab.output("spectrum").as<std::int64_t>());
  if (settings.spectrum_plot) {
    formats::write_line_plot(formats::stage(context, *settings.spectrum_plot),
                             spectrum_plot(spectrum, member(snps, "theta_w").as_number()));
  }
  results.insert(results.begin(), {"version", 1});
  if (settings.path) write_json(context, *settings.path, results);
}

}  // namespace
}  // namespace statistics

Plan plan_statistics(Step& step) {
  const HaplotypeLayout layout = HaplotypeLayout::of_inputs(step);
  const statistics::Settings settings{.path = step.optional_path("path"),
                                      .spectrum_plot = step.optional_path("spectrum_plot_path"),
                                      .ld_plot = step.optional_path("ld_plot_path"),
                                      .ld_distance = step.param("ld_distance").as_int(),
                                      .ld_bins = step.param("ld_bins").as_int(),
                                      .ld_min_frequency = step.param("ld_min_frequency").as_number()};
  if (settings.ld_plot && settings.ld_distance == 0)
    step.refuse_param("ld_plot_path", "a plot of LD needs an 'ld_distance' above 0");
  const std::size_t populations = layout.populations.size();
  if (populations > statistics::most_populations) {
    refuse("the haplotypes are from {} populations, and the statistics of their pairs are for at most {}",
           populations, statistics::most_populations);
  }
  check_host_memory(2.0 * sizeof(int) * static_cast<double>(layout.columns() * populations),
                    fmt::format("the counts of {} sites in {} populations", layout.columns(), populations));
  SiteMatrix::declare(step);

  Plan plan;
  plan.outputs["spectrum"] = {.dtype = DType::int64, .axes = {{"copies", layout.rows() + 1}}};
  plan.scratch_bytes = [bytes = SiteMatrix::scratch_bytes(layout, settings.ld_bins)](int, std::int64_t) {
    return bytes;
  };
  plan.start = for_each_slab(
      [=](Context& context, const Slab& slab) { statistics::run(context, slab, layout, settings); });
  return plan;
}

}  // namespace kiln::genetics
