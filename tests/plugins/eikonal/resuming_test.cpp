// A batch of sources, shared among members and resumed.
#include <fstream>

#include "formats/files/arrays.hpp"
#include "kiln/text.hpp"
#include "lab.hpp"
#include "support/dealing.hpp"
#include "support/stored.hpp"

namespace kiln::test::eikonal {
namespace {

EIKONAL_SUITE(DealtSources);

std::string batch_of(int sources) {
  std::string points;
  for (int i = 0; i < sources; ++i) points += fmt::format("[{}, {}], ", 3 + 7 * i % 50, 2 + 11 * i % 60);
  return fmt::format(
      "id: solve, op: eikonal.travel_time, inputs: {{speed: speed}}, batch: true, source: [{}]", points);
}

TEST_P(DealtSources, GiveTheSameTablesRaysAndPictures) {
  Volume speed = Volume::random({60, 70}, 3, 0.5, 2);
  speed.at({59, 69}) = -1;
  give("speed", speed);
  const std::string receivers = "inputs: {times: solve}, receiver: [[1, 1], [59, 69], [30.5, 66]]";
  const auto survey = [&](const RunSettings& way) {
    settings = way;
    run({batch_of(9), "op: eikonal.preview, path: plain.png, field: 3, size: 64",
         "id: rays, op: eikonal.rays, " + receivers, "op: eikonal.write_rays, path: rays.tsv",
         "id: map, op: eikonal.preview, inputs: {times: solve, rays: rays}, path: r.png, field: 5, size: 64",
         "id: arrivals, op: eikonal.arrivals, " + receivers, "op: eikonal.write_arrivals, path: times.csv",
         "id: again, op: eikonal.arrivals, " + receivers});
    return report;
  };
  const Report plain = expect_same_however_dealt({.device = GetParam(), .slab_items = 2}, survey);
  EXPECT_EQ(reported(plain, "rays", "unreached_receivers"), Value(9));
  EXPECT_THAT(plain.warnings, testing::ElementsAre(testing::HasSubstr("9 of the times are infinite")));
}

// The engine may choose other slabs for several members than for one.
TEST_P(DealtSources, GiveTheSameBitsInTheSlabsThatTheEngineChooses) {
  give("speed", Volume::random({60, 70}, 4, 0.2, 2));
  expect_same_however_dealt({.device = GetParam()}, [&](auto& way) {
    settings = way;
    run({batch_of(35)});
    return report;
  });
}

/// The pixels of a picture, or the cells of a table, with 0 for a word.
Numbers numbers_in(const std::filesystem::path& path) {
  if (path.extension() == ".png") return load_png(path).values();
  Numbers numbers;
  std::ifstream file(path);
  for (std::string cell; file >> cell;) numbers.push_back(parse_number(cell).value_or(0));
  return numbers;
}

// Another processor may round otherwise than the one that left the sample.
TEST(Stored, ASurveyResumes) {
  const auto compare = [](const std::filesystem::path& resumed, const std::filesystem::path& fresh) {
    const double tolerance = fresh.extension() == ".png" ? 1.5 : 1e-4;
    EXPECT_THAT(numbers_in(resumed), testing::Pointwise(testing::DoubleNear(tolerance), numbers_in(fresh)));
  };
  expect_stored_progress_resumes({.name = "eikonal_survey", .stops = {4}, .compare = compare});
}

}  // namespace
}  // namespace kiln::test::eikonal
