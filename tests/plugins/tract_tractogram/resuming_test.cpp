// The steps that take streamlines, shared among members and resumed.
#include <cmath>

#include "files/tractogram.hpp"
#include "support/dealing.hpp"
#include "support/stored.hpp"
#include "tractograms.hpp"

namespace kiln::test {
namespace {

KILN_ON_EVERY_DEVICE(DealtStreamlines);

TEST_P(DealtStreamlines, GiveTheSameFilesOfEveryFormat) {
  Tractogram tractogram = random_tractogram(40, 200, 21);
  tractogram.insert(tractogram.begin() + 3, 2, {});
  const Report report = expect_same_however_dealt({.device = GetParam(), .slab_items = 9}, [&](auto& way) {
    return run_on(folder, tractogram,
                  "- {op: tract.write_tractogram, path: out.tck}\n"
                  "- {id: trk, op: tract.write_tractogram, inputs: {streamlines: load}, path: out.trk}\n"
                  "- {id: trx, op: tract.write_tractogram, inputs: {streamlines: load}, path: out.trx}\n",
                  way);
  });
  EXPECT_EQ(reported(report, "trx", "streamlines"), Value(40));
  EXPECT_THAT(report.warnings, testing::ElementsAre(testing::HasSubstr("were dropped: 2")));
}

TEST_P(DealtStreamlines, GiveTheSameFirstFewThatAreAccepted) {
  const Tractogram tractogram = random_tractogram(100, 60, 22);
  const auto run = [&](const RunSettings& way) {
    return run_on(folder, tractogram,
                  "- {op: tract.select, min_length: 20, stop_after: 30}\n- {op: tract.write_tractogram, "
                  "path: out.trx}\n",
                  way);
  };
  const Report report = expect_same_however_dealt({.device = GetParam(), .slab_items = 5}, run, {"load"});
  EXPECT_EQ(reported(report, "write_tractogram", "streamlines"), Value(30));
}

TEST(Stored, StreamlineStepsResume) {
  expect_stored_progress_resumes({.name = "tract_streamlines", .stops = {10}});
}

TEST(TractogramWriters, TakeMoreAtOnceThanTheyEncodeAtOnce) {
  const TempFolder folder;
  std::vector<std::int64_t> offsets = {0, 1, 4'300'000, 4'300'002, 4'400'000};
  std::vector<float> points(3 * offsets.back());
  for (std::size_t i = 0; i < points.size(); i += 997) points[i] = static_cast<float>(i);
  const auto writer = tract::create_tck({folder / "a.tck", "a.tck"});
  writer->append({points.data(), offsets.data(), 4, offsets.back()});
  writer->close();
  const auto reader = tract::open_tck(folder / "a.tck");
  std::vector<float> read;
  std::vector<std::int64_t> ends = {0};
  while (reader->read_next(read)) ends.push_back(std::ssize(read) / 3);
  EXPECT_EQ(ends, offsets);
  EXPECT_TRUE(read == points);
}

TEST(TractogramWriters, RefuseAPointThatTckWouldTakeForAnEnd) {
  const TempFolder folder;
  std::vector<float> points = {1, 2, 3, NAN, NAN, NAN, 4, 5, 6};
  std::vector<std::int64_t> offsets = {0, 3};
  const auto writer = tract::create_tck({folder / "staged", "a.tck"});
  EXPECT_THAT(error_of([&] {
                writer->append({points.data(), offsets.data(), 1, 3});
              }),
              testing::HasSubstr("a.tck: a coordinate is not finite"));
}

TEST(TractogramWriters, GoOnFromASaveWhateverFollowedIt) {
  const TempFolder folder;
  std::vector<float> points = noise(60'000, 1);
  std::vector<std::int64_t> offsets = {0, 1, 129, 20'000};
  const auto first = [&](std::int64_t lists) {
    return RaggedView{points.data(), offsets.data(), lists, offsets[lists]};
  };
  for (const std::string name : {"t.tck", "t.trx"}) {
    const auto create = [&] {
      const formats::Destination destination{folder / name, name};
      return name == "t.tck" ? tract::create_tck(destination)
                             : tract::create_trx(destination, {{2, 3, 4}, {}});
    };
    const auto finish = [&](tract::TractogramWriter& writer, std::int64_t lists) {
      writer.append(first(lists));
      writer.close();
      return bytes_of(folder / name);
    };
    for (const std::int64_t lists_before : {0, 3}) {
      std::filesystem::remove(folder / name);
      const auto writer = create();
      writer->append(first(lists_before));
      const State saved = writer->save();
      const std::string expected = finish(*writer, 2);
      for (const std::int64_t lists : {3, 2}) {
        const auto later = create();
        later->restore(saved);
        EXPECT_EQ(finish(*later, lists) == expected, lists == 2) << name;
      }
      if (lists_before == 0) continue;
      std::filesystem::resize_file(folder / name, 5000);
      EXPECT_THAT(error_of([&] { create()->restore(saved); }),
                  testing::HasSubstr("cannot go on with " + name));
    }
  }
}

}  // namespace
}  // namespace kiln::test
