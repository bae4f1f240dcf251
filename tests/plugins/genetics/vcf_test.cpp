#include "plugins/genetics/helpers.hpp"

namespace kiln::test::genetics {
namespace {

struct VcfCopy {
  Report report;
  std::string records;  ///< The lines below the header, with spaces for tabs.
};

VcfCopy copy_vcf(const std::string& text, bool founders = false, const std::string& name = "out.vcf") {
  const TempFolder folder;
  folder.write("in.vcf", text);
  const Report report = run_steps(folder, fmt::format(R"(
- {{id: read, op: genetics.read_vcf, path: in.vcf, founders: {}}}
- {{op: genetics.write_vcf, inputs: {{sites: read.sites}}, path: {}}})",
                                                      founders, name));
  std::string written = formats::read_text(folder / name);
  std::ranges::replace(written, '\t', ' ');
  return {report, written.substr(written.find('\n', written.find("#CHROM")) + 1)};
}

TEST(Vcf, KeepsAllelesMissingCallsAndPhase) {
  const std::string text = vcf_text(3, {"chr2 5 A C,GT 0|2 1|1 .|2", "2 5 G . 0/0 ./. 0/0", "X 1 A T 0/1 1 .",
                                        "X 9 A C,G,T,AA,AC,AG,AT,CA,CC,CG,CT 11|10 0|0 0|9"});
  for (const char* name : {"out.vcf", "out.vcf.gz"}) {
    const VcfCopy copy = copy_vcf(text, false, name);
    EXPECT_EQ(copy.records,
              "chr2 5 . A C,GT . . . GT 0|2 1|1 .|2\n"
              "chr2 5 . G . . . . GT 0|0 .|. 0|0\n"
              "X 1 . A T . . . GT 0/1 1/. ./.\n"
              "X 9 . A C,G,T,AA,AC,AG,AT,CA,CC,CG,CT . . . GT 11|10 0|0 0|9\n");
    for (const auto& [key, count] : std::map<std::string, int>{{"missing_genotypes", 3},
                                                               {"haploid_genotypes", 1},
                                                               {"multiallelic_records", 2},
                                                               {"unphased_heterozygotes", 1},
                                                               {"records_repeating_a_pos", 1}}) {
      EXPECT_EQ(reported(copy.report, "read", key).as_int(), count) << key;
    }
  }
}

TEST(Vcf, TakesFilesAsTheyCome) {
  for (const char* text : {
           "\ufeff#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\ta\tb\r\n\r\n1\t5\trs1\tA\tC\t."
           "\tq10\tAA=-|-|T;;x y\tGT\t0|1\t1|1\t\r\n",
           "1\t5\trs1\tA\tC\t.\t.\t\tGT:DP\t0|1:3\t1|1",
           "#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT a b\n1  5 rs1 A C . . . DP:GT:GQ 3:0|1:9 .:|1|1\n",
       }) {
    EXPECT_EQ(copy_vcf(text).records, "1 5 rs1 A C . . . GT 0|1 1|1\n") << text;
  }
  EXPECT_THAT(copy_vcf(vcf_text(2, {})).report.warnings, Contains(HasSubstr("no record")));
}

TEST(Vcf, CountsWhatItSkips) {
  const std::string text =
      vcf_text(1, {"1 1 A C 0|1", "1 2 A C 0|1|1", "1 3 A C,G 0|2", "1 4 A C ./.", "1 5 AT A 1/1"}) +
      "1\t6\t.\tA\tC\t.\t.\t.\tDS\t0.5\n";
  const Report all = copy_vcf(text).report;
  EXPECT_EQ(reported(all, "read", "skipped_records").as_int(), 2);
  EXPECT_THAT(all.warnings, Contains(HasSubstr("skipped 1 records that are polyploid, the first on line 4")));

  const VcfCopy founders = copy_vcf(text, true);
  EXPECT_EQ(founders.records, "1 1 . A C . . . GT 0|1\n1 5 . AT A . . . GT 1|1\n");
  EXPECT_EQ(reported(founders.report, "read", "skipped_by_reason"),
            from_json(R"({"incomplete": 1, "not_biallelic": 1, "polyploid": 1, "without_genotypes": 1})"));
  EXPECT_THAT(error_of([] { copy_vcf(vcf_text(1, {"1 1 A C 0/1"}), true); }),
              HasSubstr("in.vcf:3: founders need phase"));
}

TEST(Vcf, RefusalsNameTheLineAndTheCause) {
  for (const auto& example : std::vector<std::pair<std::string, std::string>>{
           {"", "neither a #CHROM line nor a record"},
           {"id\ty\n", "in.vcf:1: expected a VCF record"},
           {vcf_text(0, {}), "in.vcf:2: the file has no samples"},
           {vcf_text(2, {"1 1 A C 0|1"}), "in.vcf:3: this record has 1 genotypes for 2 samples"},
           {vcf_text(1, {"1 1 A C 0|0 1|1"}), "this record has 2 genotypes for 1 samples"},
           {vcf_text(2, {"1 1 A C 0|1 0|2"}),
            "'0|2', of the sample s1, is not a genotype of the alleles 0 to 1"},
           {vcf_text(2, {"1 1 A C 0|1 0|"}), "'0|', of the sample s1"},
           {vcf_text(1, {"1 x A C 0|1"}), "the position 'x'"},
       }) {
    EXPECT_THAT(error_of([&] { copy_vcf(example.first); }), HasSubstr(example.second));
  }
}

}  // namespace
}  // namespace kiln::test::genetics
