// What tract.write_tractogram leaves on disk, decoded here from the formats' descriptions.
#include <fmt/core.h>
#include <zlib.h>

#include "kiln/json.hpp"
#include "tractograms.hpp"

namespace kiln::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

template <class T>
T stored_at(const std::string& bytes, std::size_t at) {
  T value{};
  std::memcpy(&value, &bytes.at(at + sizeof(T) - 1) - (sizeof(T) - 1), sizeof(T));
  return value;
}

std::string written(const TempFolder& folder, const Tractogram& tractogram, const std::string& name,
                    const RunSettings& settings = {}, const Space& space = scan_space()) {
  run_on(folder, tractogram, fmt::format("- {{op: tract.write_tractogram, path: {}}}", name), settings, {},
         space);
  return bytes_of(folder / name);
}

TEST(WriteTractogram, TckHoldsTheSameBits) {
  const TempFolder folder;
  const Tractogram tractogram = random_tractogram(301, 90, 1);
  const Report report = run_on(folder, tractogram, "- {op: tract.write_tractogram, path: out.TCK}");
  EXPECT_EQ(load_tck(folder / "out.TCK"), tractogram);
  std::size_t points = 0;
  for (const Streamline& streamline : tractogram) points += streamline.size();
  EXPECT_EQ(reported(report, "write_tractogram", "streamlines"), Value(301));
  EXPECT_EQ(reported(report, "write_tractogram", "points"), Value(points));
}

TEST(WriteTractogram, TrkHoldsMillimetresFromTheCorner) {
  const TempFolder folder;
  const Tractogram tractogram = random_tractogram(40, 30, 2);
  for (const auto& [space, order, voxel_size] : {std::tuple{scan_space(), "LAS", Position{2, 1.5, 3}},
                                                 std::tuple{other_space(), "PLS", Position{1.25, 1, 1.75}}}) {
    const std::string bytes = written(folder, tractogram, "out.trk", {}, space);
    EXPECT_STREQ(bytes.c_str(), "TRACK");
    EXPECT_STREQ(&bytes[948], order);
    EXPECT_THAT((stored_at<std::array<std::int32_t, 3>>(bytes, 988)), ElementsAre(40, 2, 1000));
    for (int axis = 0; axis < 3; ++axis) {
      EXPECT_EQ(stored_at<std::int16_t>(bytes, 6 + 2 * axis), space.shape[axis]);
      EXPECT_NEAR(stored_at<float>(bytes, 12 + 4 * axis), voxel_size[axis], 1e-6);
    }
    for (int i = 0; i < 16; ++i) EXPECT_NEAR(stored_at<float>(bytes, 440 + 4 * i), space.affine()[i], 1e-5);
    std::size_t at = 1000;
    for (const Streamline& streamline : tractogram) {
      ASSERT_EQ(stored_at<std::int32_t>(bytes, std::exchange(at, at + 4)), streamline.size());
      for (std::size_t k = 0; k < 3 * streamline.size(); ++k, at += 4) {
        const double expected = (space.to_voxel(streamline[k / 3])[k % 3] + 0.5) * voxel_size[k % 3];
        ASSERT_NEAR(stored_at<float>(bytes, at), expected, 2e-5);
      }
    }
    EXPECT_EQ(at, bytes.size());
  }
}

/// By the local headers alone, as a reader that streams would.
std::map<std::string, std::string> unpacked(const std::string& bytes) {
  std::map<std::string, std::string> members;
  for (std::size_t at = 0; bytes.compare(at, 4, "PK\3\4") == 0;) {
    const std::string name = bytes.substr(at + 30, stored_at<std::uint16_t>(bytes, at + 26));
    const std::string content = bytes.substr(at + 30 + name.size(), stored_at<std::uint32_t>(bytes, at + 22));
    EXPECT_EQ(stored_at<std::uint32_t>(bytes, at + 14),
              crc32_z(0, reinterpret_cast<const Bytef*>(content.data()), content.size()));
    members[name] = content;
    at += 30 + name.size() + content.size();
  }
  return members;
}

TEST(WriteTractogram, TrxHoldsPositionsOffsetsAndTheGrid) {
  const TempFolder folder;
  const Tractogram tractogram = random_tractogram(77, 50, 3);
  auto members = unpacked(written(folder, tractogram, "out.trx", {.slab_items = 3}));
  std::string positions;
  std::vector<std::uint64_t> offsets = {0};
  for (const Streamline& streamline : tractogram) {
    positions += bytes_of(streamline);
    offsets.push_back(offsets.back() + streamline.size());
  }
  EXPECT_EQ(members.size(), 3);
  EXPECT_TRUE(members["positions.3.float32"] == positions);
  EXPECT_TRUE(members["offsets.uint64"] == bytes_of(offsets));
  const Value header = from_json(members["header.json"]);
  EXPECT_EQ(member(header, "NB_STREAMLINES"), Value(77));
  EXPECT_EQ(member(header, "NB_VERTICES"), Value(offsets.back()));
  EXPECT_EQ(member(header, "DIMENSIONS"), Value(Value::List{19, 23, 11}));
  for (int i = 0; i < 16; ++i) {
    EXPECT_NEAR(member(header, "VOXEL_TO_RASMM").as_list()[i / 4].as_list()[i % 4].as_number(),
                scan_space().affine()[i], 1e-5);
  }
  EXPECT_THAT(folder.names(),
              ElementsAre("in.tck", "out.trx", "out.trx.kiln.json", "pipeline.yaml", "scan.nii"));
}

TEST(WriteTractogram, GivesTheSameBytesAtAnySlabSizeAndReadsThemBack) {
  const TempFolder folder;
  // Large enough for several threads to share a slab, and for the readers to refill their buffers.
  Tractogram tractogram = random_tractogram(200, 120, 4);
  for (int i = 0; i < 3000; ++i) tractogram.push_back(tractogram[i * 7 % 200]);
  tractogram[1500].resize(70'000, {1, 2, 3});
  for (const std::string name : {"out.tck", "out.trk", "out.trx"}) {
    EXPECT_TRUE(written(folder, tractogram, name) == written(folder, tractogram, name, {.slab_items = 37}))
        << name;
    run_steps(
        folder,
        fmt::format(
            "- {{op: tract.read_tractogram, path: {}}}\n- {{op: tract.write_tractogram, path: back.tck}}",
            name));
    EXPECT_LT(largest_difference(load_tck(folder / "back.tck"), tractogram), 1e-5) << name;
  }
}

TEST(WriteTractogram, KeepsToTheStoredSamples) {
  const TempFolder folder;
  const Tractogram expected = {
      {{1, 2, 3}, {1.5, 2.5, 3.25}, {2, 3, 3.5}}, {{-2, 0.5, 4}}, {{0, 0, 0}, {-1, -2, -3}}};
  const Space space = {{5, 7, 3}, {{{0, -2, 0}, {-1, 0, 0}, {0, 0, 4}}}};
  for (const std::string name : {"sample.tck", "sample.trk", "sample.trx"}) {
    const std::filesystem::path stored = std::filesystem::absolute("tests/stored/tractograms") / name;
    run_steps(
        folder,
        fmt::format(
            "- {{op: tract.read_tractogram, path: '{}'}}\n"
            "- {{op: tract.write_tractogram, path: back.tck}}\n"
            "- {{id: again, op: tract.write_tractogram, inputs: {{streamlines: read_tractogram}}, path: {}}}",
            stored.string(), name));
    EXPECT_EQ(load_tck(folder / "back.tck"), expected) << name;
    EXPECT_TRUE(bytes_of(folder / name) == bytes_of(stored)) << name;
    EXPECT_TRUE(written(folder, expected, name, {}, space) == bytes_of(stored)) << name;
  }
}

TEST(WriteTractogram, WritesAnEmptyTractogramWithAWarning) {
  const TempFolder folder;
  for (const std::string name : {"out.tck", "out.trk", "out.trx"}) {
    written(folder, {}, name);
    const Report report = run_steps(
        folder,
        fmt::format(
            "- {{op: tract.read_tractogram, path: {}}}\n- {{op: tract.write_tractogram, path: back.tck}}",
            name));
    EXPECT_THAT(report.warnings, Contains(HasSubstr("no streamlines"))) << name;
    EXPECT_TRUE(load_tck(folder / "back.tck").empty());
  }
}

TEST(WriteTractogram, RefusesWhatAFormatCannotHold) {
  const TempFolder folder;
  EXPECT_THAT(error_of([&] { written(folder, {}, "out.vtk"); }), HasSubstr(".trx"));
  EXPECT_THAT(error_of([&] {
                written(folder, {}, "out.trk", {}, {{40'000, 1, 1}, scan_space().axes});
              }),
              HasSubstr("at most 32767 voxels a side"));
  EXPECT_THAT(
      error_of([&] {
        run_steps(
            folder,
            "- {op: tract.read_tractogram, path: in.tck}\n- {op: tract.write_tractogram, path: out.trx}");
      }),
      HasSubstr("`reference` of tract.read_tractogram"));
}

}  // namespace
}  // namespace kiln::test
