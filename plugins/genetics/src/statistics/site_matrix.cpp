#include "statistics/site_matrix.hpp"

#include <cmath>
#include <kiln/sizes.hpp>

namespace kiln::genetics {
namespace {

using ::genetics::LinkageSums;

std::int64_t site_words_of(const HaplotypeLayout& layout) { return ceil_div(layout.rows(), 64); }
std::int64_t all_columns_of(const HaplotypeLayout& layout) {
  return (layout.has_missing ? 2 : 1) * layout.columns();
}

}  // namespace

void SiteMatrix::declare(Step& step) {
  for (const char* job : {"by_site", "count_alleles", "linkage"}) step.use(job);
}

std::size_t SiteMatrix::scratch_bytes(const HaplotypeLayout& layout, std::int64_t bins) {
  return buffer_bytes<std::uint64_t>(all_columns_of(layout) * site_words_of(layout)) +
         buffer_bytes<std::uint64_t>(site_words_of(layout)) + buffer_bytes<int>(all_columns_of(layout)) +
         buffer_bytes<Locus>(layout.columns()) + buffer_bytes<LinkageSums>(bins);
}

SiteMatrix::SiteMatrix(Context& context, const HaplotypeLayout& layout, const ArrayView& haplotypes)
    : context_(context),
      layout_(layout),
      site_words_(site_words_of(layout)),
      sites_(context.allocate(all_columns_of(layout) * site_words_ * sizeof(std::uint64_t))) {
  context.launch("by_site", {{"haplotypes", haplotypes.data},
                             {"sites", sites_},
                             {"planes", haplotypes.shape[0]},
                             {"rows", layout.rows()},
                             {"words", layout.words},
                             {"groups", 2 * site_words_}});
}

AlleleCounts SiteMatrix::count(std::optional<int> population) const {
  AlleleCounts result;
  std::vector<std::uint64_t> members(site_words_);
  for (std::size_t i = 0; i < layout_.individuals.size(); ++i) {
    if (population && layout_.individuals[i].population != *population) continue;
    members[i / 32] |= std::uint64_t{3} << 2 * (i % 32);
    result.haplotypes += 2;
  }
  const std::int64_t columns = all_columns_of(layout_);
  const Buffer mask = context_.upload(members);
  const Buffer counts = context_.allocate(columns * sizeof(int));
  context_.launch("count_alleles", {{"sites", sites_},
                                    {"members", mask},
                                    {"counts", counts},
                                    {"columns", columns},
                                    {"site_words", site_words_}});
  result.carriers = context_.download<int>(counts.data(), columns);
  result.called.assign(layout_.columns(), static_cast<int>(result.haplotypes));
  for (std::int64_t i = layout_.columns(); i < columns; ++i)
    result.called[i - layout_.columns()] -= result.carriers[i];
  result.carriers.resize(layout_.columns());
  return result;
}

std::vector<Linkage> SiteMatrix::linkage(const std::vector<Locus>& loci, std::int64_t bins,
                                         std::int64_t bin_width, bool is_phased) const {
  std::vector<LinkageSums> sums(bins);
  if (!loci.empty()) {
    const Buffer table = context_.upload(loci);
    const Buffer totals = context_.upload(sums);
    context_.launch("linkage", {{"sites", sites_},
                                {"loci", table},
                                {"sums", totals},
                                {"count", std::ssize(loci)},
                                {"site_words", site_words_},
                                {"rows", layout_.rows()},
                                {"bin_width", bin_width},
                                {"phased", is_phased}});
    sums = context_.download<LinkageSums>(totals.data(), bins);
  }
  std::vector<Linkage> result;
  for (const LinkageSums& bin : sums) {
    const auto total = [&](LinkageSums::Measure measure) {
      const double coarse = std::ldexp(static_cast<double>(bin.coarse[measure]), LinkageSums::fine_bits);
      return (coarse + static_cast<double>(bin.fine[measure])) * LinkageSums::unit;
    };
    result.push_back({static_cast<std::int64_t>(bin.pairs),
                      total(LinkageSums::r_squared) / static_cast<double>(bin.pairs),
                      total(LinkageSums::d_squared) / total(LinkageSums::variances)});
  }
  return result;
}

}  // namespace kiln::genetics
