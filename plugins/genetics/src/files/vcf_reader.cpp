#include <algorithm>
#include <array>
#include <kiln/error.hpp>
#include <kiln/text.hpp>
#include <map>

#include "common/vcf.hpp"
#include "files/transpose.hpp"
#include "files/vcf_calls.hpp"
#include "formats/gzip_file.hpp"

namespace kiln::genetics {
namespace {

/// A line's nine fixed columns, and the rest.
struct VcfLine {
  explicit VcfLine(std::string_view line) {
    for (std::string_view* column :
         {&chromosome, &position, &id, &ref, &alt, &quality, &filter, &info, &format}) {
      const std::size_t end = std::min(line.find('\t'), line.size());
      *column = trim(line.substr(0, end));
      line.remove_prefix(std::min(end + 1, line.size()));
    }
    samples = line;
  }

  [[nodiscard]] int alts() const {
    return alt == "." ? 0 : 1 + static_cast<int>(std::ranges::count(alt, ','));
  }
  [[nodiscard]] bool is_biallelic_snp() const {
    const auto is_base = [](std::string_view allele) {
      return allele.size() == 1 && allele.find_first_of("ACGTacgt") == 0;
    };
    return is_base(ref) && is_base(alt);
  }
  [[nodiscard]] std::optional<int> genotype_field() const {
    if (format == "GT" || format.starts_with("GT:")) return 0;
    const std::size_t at = fmt::format(":{}:", format).find(":GT:");
    if (at == std::string::npos) return std::nullopt;
    return static_cast<int>(std::ranges::count(format.substr(0, at), ':'));
  }

  std::string_view chromosome, position, id, ref, alt, quality, filter, info, format, samples;
};

class VcfReader {
 public:
  VcfReader(const std::filesystem::path& path, VcfUse use) : file_(path), use_(use) {}

  VcfContent read() {
    for (std::string line; file_.read_line(line);) {
      ++line_;
      if (line_ == 1) check_start(line);
      if (trim(line).empty() || line.starts_with("##")) continue;
      if (line.find('\t') == std::string::npos) line = with_tabs(line);
      const VcfLine columns(trim(line));
      if (to_lower(columns.position) == "pos") {
        read_header(columns);
      } else if (!line.starts_with('#')) {
        read_record(columns);
      }
    }
    if (layout().individuals.empty())
      refuse("{} holds neither a #CHROM line nor a record; is it a VCF file?", file_.name());
    return finish();
  }

 private:
  struct Skipped {
    std::int64_t records = 0;
    std::int64_t first_line = 0;
  };

  HaplotypeLayout& layout() { return content_.haplotypes.layout; }
  [[nodiscard]] std::string place() const { return fmt::format("{}:{}", file_.name(), line_); }

  void check_start(std::string& line) const {
    if (line.starts_with("\ufeff")) line.erase(0, 3);
    if (line.starts_with("BCF\2")) refuse("{} is BCF; convert it with 'bcftools view -Oz'", file_.name());
    if (line.find('\0') != std::string::npos) refuse("{} is not a VCF file in UTF-8 text", file_.name());
    if (trim(line).find('\r') != std::string::npos)
      refuse("{} ends its lines with CR alone; save it with LF", file_.name());
  }

  static std::string with_tabs(std::string_view line) {
    std::string result;
    for (const char c : trim(line)) {
      if (c != ' ' || result.back() != '\t') result += c == ' ' ? '\t' : c;
    }
    return result;
  }

  void read_header(const VcfLine& columns) {
    if (columns.samples.empty()) refuse("{}: the file has no samples, and so no genotypes", place());
    std::vector<Individual> named;
    for (std::string_view rest = columns.samples; !rest.empty();) {
      const std::size_t end = std::min(rest.find('\t'), rest.size());
      named.push_back({std::string(trim(rest.substr(0, end)))});
      rest.remove_prefix(std::min(end + 1, rest.size()));
    }
    // Files that were joined repeat their header.
    if (!layout().individuals.empty() &&
        !std::ranges::equal(named, layout().individuals, {}, &Individual::name, &Individual::name)) {
      refuse("{}: this header names other samples than the one before it", place());
    }
    layout().individuals = std::move(named);
  }

  void read_record(const VcfLine& columns) {
    const std::optional<std::int64_t> position = parse_int(columns.position);
    if (columns.samples.empty()) {
      refuse("{}: expected a VCF record with genotypes, which has 10 or more columns", place());
    }
    if (!position || *position < 0)
      refuse("{}: the position '{:.40}' is not a whole number", place(), columns.position);
    if (layout().individuals.empty()) {
      layout().add_population("sample", 1 + std::ranges::count(columns.samples, '\t'));
      content_.warnings.push_back(
          fmt::format("{} has no #CHROM line, so its samples are called sample_1 and so on", file_.name()));
    }
    const std::optional<int> field = columns.genotype_field();
    if (!field) return skip("without_genotypes");
    parse_calls(columns, *field);
    if (calls_.is_polyploid) return skip("polyploid");
    if (use_ == VcfUse::founders) {
      if (columns.alts() != 1) return skip("not_biallelic");
      if (calls_.unphased_heterozygotes > 0) {
        refuse(
            "{}: founders need phase, but {} heterozygotes here are written with '/'; phase the file first",
            place(), calls_.unphased_heterozygotes);
      }
      if (calls_.missing_genotypes + calls_.haploid_genotypes > 0) return skip("incomplete");
    }
    keep(columns, *position);
  }

  void parse_calls(const VcfLine& columns, int field) {
    const std::vector<Individual>& individuals = layout().individuals;
    const std::optional<std::string_view> bad = calls_.parse(columns.samples, field, columns.alts());
    const std::int64_t found = bad ? 1 + std::ranges::count(columns.samples, '\t') : calls_.samples;
    if (found != std::ssize(individuals)) {
      refuse("{}: this record has {} genotypes for {} samples", place(), found, individuals.size());
    }
    if (bad) {
      refuse("{}: '{:.40}', of the sample {}, is not a genotype of the alleles 0 to {}", place(), *bad,
             individuals[calls_.samples].name, columns.alts());
    }
  }

  void skip(const std::string& reason) {
    ++skipped_.try_emplace(reason, Skipped{0, line_}).first->second.records;
  }

  std::int64_t chromosome_index(std::string_view name) {
    if (const auto known = spellings_.find(name); known != spellings_.end()) return known->second;
    std::vector<std::string>& names = layout().chromosomes;
    const std::int64_t index =
        std::ranges::find_if(names, [&](const std::string& other) { return same_chromosome(other, name); }) -
        names.begin();
    if (index == std::ssize(names)) names.emplace_back(name);
    return spellings_[std::string(name)] = index;
  }

  void keep(const VcfLine& columns, std::int64_t position) {
    std::vector<Site>& sites = content_.haplotypes.sites;
    const std::int64_t chromosome = chromosome_index(columns.chromosome);
    repeated_ += !sites.empty() && sites.back().chromosome == chromosome && sites.back().position == position;
    const std::int64_t first = std::ssize(sites);
    const std::int64_t flags = (columns.is_biallelic_snp() ? 0 : Site::not_biallelic_snp) |
                               (calls_.unphased_heterozygotes > 0 ? Site::unphased : 0);
    for (int allele = 1; allele <= std::max(columns.alts(), 1); ++allele) {
      sites.push_back({chromosome, position, records_, allele, flags});
    }
    const bool is_incomplete = calls_.missing_genotypes + calls_.haploid_genotypes > 0;
    layout().has_missing |= is_incomplete;
    make_room();
    for (const auto [row, allele] : calls_.calls) {
      if (allele != VcfCalls::missing) set_bit(planes_[0], row, first + allele - 1);
      for (std::int64_t column = first; allele == VcfCalls::missing && column < std::ssize(sites); ++column) {
        set_bit(planes_[1], row, column);
      }
    }
    layout().records += fmt::format("{}\t{}\t{}\n", columns.id, columns.ref, columns.alt);
    ++records_;
    snps_ += columns.is_biallelic_snp();
    multiallelic_ += columns.alts() > 1;
    incomplete_ += is_incomplete;
    missing_ += calls_.missing_genotypes;
    haploid_ += calls_.haploid_genotypes;
    unphased_ += calls_.unphased_heterozygotes;
  }

  void make_room() {
    layout().words =
        std::max<std::int64_t>(ceil_div(std::ssize(content_.haplotypes.sites), sites_per_word), 1);
    for (int plane = 0; plane <= layout().has_missing; ++plane)
      planes_[plane].resize(layout().words * layout().rows());
  }

  void set_bit(std::vector<std::uint32_t>& plane, std::int64_t row, std::int64_t column) {
    plane[column / sites_per_word * layout().rows() + row] |= 1U << column % sites_per_word;
  }

  VcfContent finish() {
    make_room();
    Haplotypes& result = content_.haplotypes;
    result.layout.populations = {"all"};
    result.sites.resize(layout().columns());
    result.bits.resize(planes_[0].size() + planes_[1].size());
    for (int plane = 0; plane <= layout().has_missing; ++plane) {
      transpose_words(planes_[plane].data(), layout().words, layout().rows(),
                      result.bits.data() + plane * planes_[0].size());
    }

    Value::Map reasons;
    std::int64_t skipped = 0;
    for (const auto& [reason, tally] : skipped_) {
      reasons.emplace_back(reason, tally.records);
      skipped += tally.records;
      std::string words = reason;
      std::ranges::replace(words, '_', ' ');
      content_.warnings.push_back(fmt::format("{}: skipped {} records that are {}, the first on line {}",
                                              file_.name(), tally.records, words, tally.first_line));
    }
    if (records_ == 0)
      content_.warnings.push_back(fmt::format("{} has no record that can be used", file_.name()));
    if (haploid_ > 0) {
      content_.warnings.push_back(fmt::format(
          "{}: {} genotypes are haploid; their second allele counts as missing", file_.name(), haploid_));
    }
    content_.counts = {{"samples", layout().individuals.size()},
                       {"records", records_},
                       {"biallelic_snps", snps_},
                       {"multiallelic_records", multiallelic_},
                       {"other_biallelic_records", records_ - snps_ - multiallelic_},
                       {"records_repeating_a_pos", repeated_},
                       {"records_with_missing", incomplete_},
                       {"missing_genotypes", missing_},
                       {"haploid_genotypes", haploid_},
                       {"unphased_heterozygotes", unphased_},
                       {"skipped_records", skipped},
                       {"skipped_by_reason", reasons}};
    return std::move(content_);
  }

  formats::GzipReader file_;
  VcfUse use_;
  std::int64_t line_ = 0;
  VcfCalls calls_;
  VcfContent content_;
  /// As (word, haplotype), which grows at its end.
  std::array<std::vector<std::uint32_t>, 2> planes_;
  std::map<std::string, std::int64_t, std::less<>> spellings_;
  std::map<std::string, Skipped> skipped_;
  std::int64_t records_ = 0, snps_ = 0, multiallelic_ = 0, repeated_ = 0, incomplete_ = 0;
  std::int64_t missing_ = 0, haploid_ = 0, unphased_ = 0;
};

}  // namespace

VcfContent read_vcf(const std::filesystem::path& path, VcfUse use) { return VcfReader(path, use).read(); }

}  // namespace kiln::genetics
