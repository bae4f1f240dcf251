// tract.read_tractogram on files that other programs write, and on damaged ones.
#include <fmt/core.h>
#include <zlib.h>

#include "files/tractogram.hpp"
#include "formats/files/arrays.hpp"
#include "formats/files/capped.hpp"
#include "kiln/json.hpp"
#include "tractograms.hpp"

namespace kiln::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;

class ReadTractogram : public testing::Test {
 protected:
  Tractogram load(const std::string& name) {
    report = run_steps(
        folder,
        fmt::format(
            "- {{op: tract.read_tractogram, path: '{}'}}\n- {{op: tract.write_tractogram, path: out.tck}}",
            name),
        {.slab_items = 2});
    return load_tck(folder / "out.tck");
  }
  Tractogram load(const std::string& name, const std::string& bytes) {
    return load(folder.write(name, bytes));
  }
  void expect_refused(const std::string& name, const std::string& bytes, const std::string& cause) {
    EXPECT_THAT(error_of([&] { load(name, bytes); }), AllOf(HasSubstr(name), HasSubstr(cause)));
  }
  /// `sample` as tract.write_tractogram gives it.
  std::string sample_as(const std::string& name) {
    run_on(folder, sample, fmt::format("- {{op: tract.write_tractogram, path: {}}}", name));
    return bytes_of(folder / name);
  }

  TempFolder folder;
  Report report;
  const Tractogram sample = random_tractogram(9, 40, 5);
};

template <class T>
std::string patched(std::string bytes, std::size_t at, const std::vector<T>& values) {
  return bytes.replace(at, values.size() * sizeof(T), bytes_of(values));
}

TEST_F(ReadTractogram, ReadsWhatDipyWrote) {
  const auto answer = test_data("tract/formats/sample.json");
  if (!answer) GTEST_SKIP() << "no test data";
  const Value json = from_json(bytes_of(*answer));
  Tractogram expected;
  for (const Value& streamline : member(json, "streamlines").as_list()) {
    expected.emplace_back();
    for (const Value& point : streamline.as_list()) {
      auto& added = expected.back().emplace_back();
      for (int i = 0; i < 3; ++i) added[i] = static_cast<float>(point.as_list()[i].as_number());
    }
  }
  for (const char* name : {"sample.trk", "sample.tck", "sample.trx"}) {
    EXPECT_LT(largest_difference(load(std::filesystem::absolute(answer->parent_path()) / name), expected),
              1e-4)
        << name;
  }
}

TEST_F(ReadTractogram, ReadsTckOfAnyTypeAndDropsEmptyStreamlines) {
  const double nan = NAN;
  const double end = INFINITY;
  const std::string points = bytes_of(std::vector<double>{1,   2, 3, 4, 5,   6,   nan, nan, nan, nan, nan,
                                                          nan, 7, 8, 9, nan, nan, nan, end, end, end});
  std::string header = "mrtrix tracks    \r\ncommand: a: b\r\nDataType : Float64BE\r\nfile: . 77\r\nEND\r\n";
  header.resize(77);
  EXPECT_EQ(load("a.tck", header + byte_swapped(points, 8)),
            (Tractogram{{{1, 2, 3}, {4, 5, 6}}, {{7, 8, 9}}}));
  EXPECT_THAT(report.warnings, Contains(HasSubstr("without points were dropped: 1")));
}

/// 10 x 20 x 30 voxels of 2 mm in the order RAS, with one streamline of two points, a scalar and a property.
std::string small_trk(const std::string& voxel_order, bool big_endian) {
  const auto words = [=](const auto& values) {
    return big_endian ? byte_swapped(bytes_of(values), sizeof(values[0])) : bytes_of(values);
  };
  std::string bytes = "TRACK";
  const auto put = [&](std::size_t at, const std::string& field) {
    bytes.resize(at);
    bytes += field;
  };
  put(6, words(std::vector<std::int16_t>{10, 20, 30}));
  put(12, words(std::vector<float>{2, 2, 2}));
  put(36, words(std::vector<std::int16_t>{1}));
  put(238, words(std::vector<std::int16_t>{1}));
  put(440, words(std::vector<float>{2, 0, 0, 100, 0, 2, 0, 200, 0, 0, 2, 300, 0, 0, 0, 1}));
  put(948, voxel_order);
  put(988, words(std::vector<std::int32_t>{0, 2, 1000, 2}) +
               words(std::vector<float>{1, 1, 1, -1, 3, 5, 7, -1, -1}));
  return bytes;
}

TEST_F(ReadTractogram, ReadsTrkWithValuesInEitherByteOrderAndAnyVoxelOrder) {
  for (const bool big_endian : {false, true}) {
    EXPECT_EQ(load("a.trk", small_trk("ras", big_endian)), (Tractogram{{{100, 200, 300}, {102, 204, 306}}}));
    EXPECT_THAT(report.warnings, Contains(HasSubstr("only its points are read")));
  }
  for (const char* order : {"LPS", ""}) {
    EXPECT_EQ(load("a.trk", small_trk(order, false)), (Tractogram{{{118, 238, 300}, {116, 234, 306}}}));
  }
  EXPECT_EQ(load("a.trk", small_trk("ARS", false)), (Tractogram{{{100, 200, 300}, {104, 202, 306}}}));
}

TEST_F(ReadTractogram, PlacesATrkWithoutAnAffineByTheReference) {
  expect_refused("old.trk", patched<std::int32_t>(sample_as("a.trk"), 992, {1}),
                 "does not say where its grid");
  run_steps(folder,
            "- {op: io.read, path: scan.nii}\n- {op: tract.read_tractogram, path: old.trk}\n- {op: "
            "tract.write_tractogram, path: "
            "out.tck}");
  EXPECT_LT(largest_difference(load_tck(folder / "out.tck"), sample), 1e-5);
}

TEST_F(ReadTractogram, TakesAGridOfOneVoxelForNone) {
  folder.write("bare.trk", patched<std::int16_t>(sample_as("a.trk"), 6, {1, 1, 1}));
  const std::string steps =
      "- {op: tract.read_tractogram, path: bare.trk}\n- {op: tract.write_tractogram, path: b.trk}";
  EXPECT_THAT(error_of([&] { run_steps(folder, steps); }), HasSubstr("needs the scan's grid"));
  run_steps(folder, "- {op: io.read, path: scan.nii}\n" + steps);
  EXPECT_EQ(bytes_of(folder / "b.trk").substr(0, 1000), bytes_of(folder / "a.trk").substr(0, 1000));
}

using TrxMembers = std::map<std::string, std::string>;

TrxMembers small_trx(const std::vector<std::uint32_t>& offsets) {
  constexpr std::uint16_t one = 0x3c00;
  constexpr std::uint16_t two = 0x4000;
  return {
      {"header.json", R"({"NB_STREAMLINES": 2, "NB_VERTICES": 3, "DIMENSIONS": [4, 4, 4],
                              "VOXEL_TO_RASMM": [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]})"},
      {"positions.3.float16", bytes_of(std::vector<std::uint16_t>{0, one, two, one, one, one, two, 0, 0})},
      {"offsets.uint32", bytes_of(offsets)},
      {"dps/weight.float32", bytes_of(std::vector<float>{1, 2})}};
}

std::string deflated_zip(const TrxMembers& members) {
  const auto shorts = [](auto... numbers) {
    return bytes_of(std::vector{static_cast<std::uint16_t>(numbers)...});
  };
  const auto longs = [](auto... numbers) {
    return bytes_of(std::vector{static_cast<std::uint32_t>(numbers)...});
  };
  std::string archive;
  std::string directory;
  for (const auto& [name, content] : members) {
    const auto* plain = reinterpret_cast<const Bytef*>(content.data());
    uLongf size = compressBound(content.size());
    std::string packed(size, '\0');
    compress(reinterpret_cast<Bytef*>(packed.data()), &size, plain, content.size());
    packed = packed.substr(2, size - 6);  // Without zlib's own frame.
    const std::string common = shorts(20, 0, 8, 0, 33) +
                               longs(crc32_z(0, plain, content.size()), packed.size(), content.size()) +
                               shorts(name.size(), 0);
    directory +=
        fmt::format("PK\1\2{}{}{}{}{}", shorts(20), common, shorts(0, 0, 0), longs(0, archive.size()), name);
    archive += fmt::format("PK\3\4{}{}{}", common, name, packed);
  }
  return archive + directory + "PK\5\6" + shorts(0, 0, members.size(), members.size()) +
         longs(directory.size(), archive.size()) + shorts(7) + "comment";
}

TEST_F(ReadTractogram, ReadsTrxCompressedOrAsAFolder) {
  const Tractogram expected = {{{0, 1, 2}, {1, 1, 1}}, {{2, 0, 0}}};
  EXPECT_EQ(load("a.trx", deflated_zip(small_trx({0, 2, 3}))), expected);
  EXPECT_THAT(report.warnings, Contains(HasSubstr("only its points are read")));
  EXPECT_EQ(load("a.zip", deflated_zip(small_trx({0, 2, 3}))), expected);
  for (const auto& [name, content] : small_trx({0, 2})) folder.write("unpacked/" + name, content);
  EXPECT_EQ(load("unpacked"), expected);
}

TEST_F(ReadTractogram, RefusesFilesThatContradictThemselves) {
  std::string tck = tck_bytes(sample);
  expect_refused("a.tck", patched<float>(tck, 84, {NAN}), "streamline 1 has a coordinate that is not finite");
  for (const float x : {INFINITY, NAN})
    expect_refused("a.tck", patched<float>(tck, 80, {x}), "no mark of three NaNs");
  expect_refused("a.tck", tck.replace(tck.find("count: 9"), 8, "count: 8"),
                 "holds 9 streamlines, but its header says 8");
  expect_refused("a.tck", tck.replace(tck.find("Float32"), 7, "Integer"), "datatype 'IntegerLE'");

  const std::string trk = sample_as("a.trk");
  expect_refused("a.tck", trk, "not a TCK file");
  expect_refused("a.trx", trk, "not a ZIP archive");
  expect_refused("a.vtk", trk, "ends in .trk, .tck or .trx");
  expect_refused("a.trk.gz", trk, "decompress it first");
  expect_refused("a.trk", tck, "not a TRK file");
  expect_refused("a.trk", patched<std::int32_t>(trk, 988, {10}), "header says 10");
  expect_refused("a.trk", patched<std::int32_t>(trk, 1000, {-4}), "streamline of -4 points");
  expect_refused("a.trk", patched<std::int32_t>(trk, 1000, {9'000'000}), "truncated");
  expect_refused("a.trk", patched<float>(trk, 440 + 4 * 12, {7}), "last row is not 0, 0, 0, 1");
  expect_refused("a.trk", patched<float>(trk, 12, {0}), "voxel size of 0");
  expect_refused("a.trk", small_trk("RLS", false), "voxel order");

  expect_refused("a.trx", patched<float>(sample_as("a.trx"), 4096, {1.5}), "checksum");
  expect_refused("a.trx", deflated_zip(small_trx({0, 4, 3})), "offsets must rise to 3");
  expect_refused("a.trx", deflated_zip(small_trx({0, 1, 2})), "ends at point 2 of 3");
  expect_refused("a.trx", deflated_zip(small_trx({1, 2, 3})), "does not start at 0");
  expect_refused("a.trx", deflated_zip(small_trx({0, 1, 2, 3})), "does not fit the header's 2 streamlines");
  expect_refused("a.trx", deflated_zip({{"header.json", "{}"}}), "DIMENSIONS");
  TrxMembers twice = small_trx({0, 2, 3});
  twice["offsets.1.uint32"] = bytes_of(std::vector<std::uint32_t>{0, 1, 3});
  expect_refused("a.trx", deflated_zip(twice), "there are both");
}

std::vector<float> coordinates_in(const std::filesystem::path& path) {
  std::vector<float> coordinates;
  for (const auto reader = tract::open_tractogram(path, {}); reader->read_next(coordinates);) {
  }
  return coordinates;
}

/// By the name that each should have. The deflated archive has no comment, which could be cut without harm.
std::map<std::string, std::string> small_files() {
  std::map<std::string, std::string> files;
  for (const std::string name : {"sample.tck", "sample.trk", "sample.trx"})
    files[name] = bytes_of("tests/stored/tractograms/" + name);
  std::string archive = deflated_zip(small_trx({0, 2, 3}));
  files["deflated.trx"] = archive.replace(archive.size() - 9, 9, 2, '\0');
  return files;
}

TEST_F(ReadTractogram, RefusesAFileCutAnywhere) {
  const Capped capped(16, 30);
  for (const auto& [name, bytes] : small_files()) {
    const auto path = folder.write(name, bytes);
    ASSERT_FALSE(coordinates_in(path).empty());
    for (std::size_t size = bytes.size(); size-- > 0;) {
      std::filesystem::resize_file(path, size);
      ASSERT_THAT(error_of([&] { coordinates_in(path); }), HasSubstr(name)) << size;
    }
  }
}

TEST_F(ReadTractogram, LeavesNoOutputOfAFileThatEndsEarly) {
  const std::string trk = sample_as("a.trk");
  expect_refused("a.trk", trk.substr(0, trk.size() - 4 - 12 * sample.back().size()), "truncated");
  EXPECT_FALSE(std::filesystem::exists(folder / "out.tck"));
}

TEST_F(ReadTractogram, TakesNoMemoryForAHugeNumberAnywhere) {
  const Capped capped(16, 30);
  for (const auto& [name, bytes] : small_files()) {
    const std::vector<float> whole = coordinates_in(folder.write(name, bytes));
    for (std::size_t at = 0; at + 4 <= bytes.size(); ++at) {
      if (bytes.compare(at, 8, "        ") == 0) continue;
      for (const std::int32_t number : {9'000'000, INT32_MAX, -1}) {
        try {
          const std::vector<float> read =
              coordinates_in(folder.write(name, patched<std::int32_t>(bytes, at, {number})));
          // Only a checksum tells a changed coordinate from another.
          ASSERT_TRUE(name.ends_with("trx") ? read == whole : read.size() <= whole.size() + 3)
              << name << " at " << at;
        } catch (const Error& error) {
          ASSERT_EQ(error.status(), Status::bad_input) << error.what();
          ASSERT_THAT(error.what(), HasSubstr(name));
        }
      }
    }
  }
}

TEST_F(ReadTractogram, TakesNoMemoryForPointsThatADeflatedFileOnlyClaims) {
  constexpr std::uint32_t claimed = 9'000'000;
  TrxMembers members = small_trx({0, claimed, claimed});
  std::string& header = members["header.json"];
  header.replace(header.find(": 3,"), 4, fmt::format(": {},", claimed));
  members["positions.3.float16"] = bytes_of(noise(30'000, 1));
  const std::string archive = deflated_zip(members);
  const std::size_t entry = archive.rfind("PK\1\2");
  const auto path = folder.write("a.trx", patched<std::uint32_t>(archive, entry + 24, {6 * claimed}));
  const Capped capped(16, 5);
  EXPECT_THAT(error_of([&] { coordinates_in(path); }),
              HasSubstr("a.trx is damaged: it cannot be decompressed"));
}

TEST_F(ReadTractogram, IsQuickOverHeadersThatAreLongOrDeep) {
  const auto endless = folder.write("a.tck", "mrtrix tracks\n" + std::string(4 << 20, 'x'));
  const auto deep = folder.write(
      "a.trx", deflated_zip({{"header.json", std::string(500'000, '[') + std::string(500'000, ']')}}));
  const Capped capped(64, 5);
  EXPECT_THAT(error_of([&] { coordinates_in(endless); }), HasSubstr("no line END"));
  EXPECT_THAT(error_of([&] { coordinates_in(deep); }), HasSubstr("header.json in "));
}

}  // namespace
}  // namespace kiln::test
