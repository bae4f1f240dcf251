#include "plugins/genetics/helpers.hpp"

namespace kiln::test::genetics {
namespace {

struct Lookup {
  Report report;
  std::vector<double> centimorgans;
};

Lookup look_up(const std::filesystem::path& map, const std::string& chromosome,
               const std::vector<std::string>& positions) {
  const TempFolder folder;
  std::vector<std::string> records;
  records.reserve(positions.size());
  for (const std::string& position : positions)
    records.push_back(fmt::format("{} {} A C 0|1", chromosome, position));
  folder.write("in.vcf", vcf_text(1, records));
  const Report report = run_steps(folder, fmt::format(R"(
- {{id: read, op: genetics.read_vcf, path: in.vcf}}
- {{id: map, op: genetics.map_lookup, inputs: {{sites: read.sites}}, map: '{}'}}
- {{op: io.write, path: cm.npy}})",
                                                      map.string()));
  std::vector<double> values = load_npy(folder / "cm.npy").values();
  values.resize(positions.size());
  return {report, values};
}

constexpr const char* hapmap = "Chromosome\tPosition(bp)\tRate(cM/Mb)\tMap(cM)\n";

TEST(GeneticMap, ReadsEveryFormatAlike) {
  const TempFolder folder;
  for (const std::string& text : std::vector<std::string>{
           std::string(hapmap) + "chr7\t1000000\t2\t0\nchr7\t2000000\t0\t2\nchr7\t3000000\t9\t2\n",
           "6 a 0 5\n6 b 1 9\n7 rs1 0 1000000\n7 rs2 2 2000000\n7 rs3 2 2000000\n7 rs4 2 3000000\n",
           "7\trs1\t0\t1e6\tA\tC\n7\trs2\t2\t2e6\tA\tC\n7\trs3\t2\t3e6\tA\tC\n",
           "position COMBINED_rate(cM/Mb) Genetic_Map(cM)\n1000000 2 0\n2000000 0 2\n3000000 0 2\n",
           "Map of 2008\r\npos,chr,cM\r\n1000000,7,0\r\n2000000,7,2\r\n3000000,7,2\r\n",
           "Chr Position Rate\nCHR7 1000000 2\nCHR7 2000000 0\nCHR7 3000000 0\n",
       }) {
    const Lookup found = look_up(folder.write("map.txt", text), "7", {"1000000", "1250000", "2500000"});
    EXPECT_THAT(found.centimorgans, testing::ElementsAre(0, 0.5, 2)) << text;
    EXPECT_THAT(found.report.warnings, testing::IsEmpty()) << text;
  }
}

TEST(GeneticMap, ReportsWhatIsOdd) {
  const TempFolder folder;
  const auto map = [&](const std::string& rows) { return folder.write("map.txt", hapmap + rows); };
  const std::string sound = "1\t100\t1000\t0\n1\t1100\t0\t1\n";
  const Lookup odd = look_up(map("1\t100\t10\t0\n1\t1100\t0\t1\n"), "chr1", {"600", "5000"});
  EXPECT_THAT(odd.centimorgans, testing::ElementsAre(0.5, 1));
  EXPECT_THAT(odd.report.warnings, Contains(HasSubstr("map.txt:3: the rate and cM columns disagree")));
  EXPECT_THAT(odd.report.warnings, Contains(HasSubstr("1 of the 2 sites")));

  const auto refusal = [&](const std::string& rows, const std::string& chromosome,
                           const std::string& position) {
    return error_of([&] { look_up(map(rows), chromosome, {position}); });
  };
  EXPECT_THAT(refusal(sound, "2", "600"), HasSubstr("covers none of the sites on the chromosome '2'"));
  EXPECT_THAT(refusal(sound, "1", "5000"), HasSubstr("it runs from 100 to 1100"));
  EXPECT_THAT(refusal(sound + "1\t1200\t0\t0.5\n", "1", "600"), HasSubstr("map.txt:4: the map falls"));
  EXPECT_THAT(refusal(sound + "1\t900\t0\t2\n", "1", "600"),
              HasSubstr("map.txt:4: the position 900 follows"));
  EXPECT_THAT(refusal(sound + "1\t1200\t0\tx\n", "1", "600"), HasSubstr("map.txt:4: the cM is 'x'"));
}

TEST(GeneticMap, MeetsTheReferenceLookups) {
  const auto path = test_data("genetics/map_reference.json");
  if (!path) GTEST_SKIP() << "no test data";
  const Value reference = load_json(*path);
  for (const auto& [file, source, chromosome] :
       {std::array{"hapmap_GRCh37_chr20_1-2Mb.txt", "hapmap_GRCh37_chr20_1-2Mb.txt", "20"},
        std::array{"plink_GRCh37_chr20_1-2Mb.map", "hapmap_GRCh37_chr20_1-2Mb.txt", "chr20"},
        std::array{"hapmap_GRCh37_chr4_77Mb.txt", "hapmap_GRCh37_chr4_77Mb.txt", "4"}}) {
    const Value& expected = at(reference, "files", source);
    std::vector<std::string> positions;
    std::vector<double> centimorgans;
    for (const auto& [position, value] : at(expected, "cM_at").as_map()) {
      positions.push_back(position);
      centimorgans.push_back(value.as_number());
    }
    const Lookup found = look_up(path->parent_path() / file, chromosome, positions);
    EXPECT_THAT(found.centimorgans, testing::Pointwise(testing::DoubleNear(1e-8), centimorgans)) << file;
    EXPECT_THAT(found.report.warnings, testing::IsEmpty()) << file;
    const Value extent = reported(found.report, "map", "chromosomes").as_map().at(0).second;
    for (const char* key : {"rows", "first_bp", "last_bp", "first_cM", "span_cM"}) {
      expect_includes(at(extent, key), at(expected, key), 1e-9, key);
    }
  }
}

}  // namespace
}  // namespace kiln::test::genetics
