#include <fstream>
#include <random>

#include "formats/files/arrays.hpp"
#include "formats/files/hdf5_builder.hpp"
#include "formats/hdf5/lz4_check.hpp"
#include "formats/hdf5/plugins.hpp"

namespace kiln::test::hdf5_chunks {
namespace {

namespace filter_id = formats::hdf5::filter_id;
using formats::open_array;
using formats::StreamAxis;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

using Adjust = std::function<void(hid_t)>;

struct Encoding {
  std::string name;
  Adjust adjust;
  H5Z_filter_t plugin = 0;
  bool has_checksum = false;
};

std::ostream& operator<<(std::ostream& stream, const Encoding& encoding) { return stream << encoding.name; }

Adjust in_turn(const std::vector<Adjust>& steps) {
  return [steps](hid_t creation) {
    for (const Adjust& step : steps) step(creation);
  };
}

void gzip(hid_t creation) { H5Pset_deflate(creation, 1); }

Encoding by_plugin(const std::string& name, H5Z_filter_t filter, const std::vector<unsigned>& settings) {
  return {name, [=](hid_t creation) { H5Pset_filter(creation, filter, 0, settings.size(), settings.data()); },
          filter};
}

/// Smooth in part and noisy in part, so that compressors use both copies and literals.
HostArray counts(const Shape& shape) {
  std::minstd_rand random(2);
  std::vector<std::uint16_t> values(element_count(shape));
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = i % 700 < 400 ? i / 50 : 900 + random() % 40;
  return HostArray::of(DType::uint16, shape, values);
}

/// The bytes of the first chunk of /data.
Range first_chunk(const std::filesystem::path& path) {
  using formats::hdf5::Handle;
  const Handle file(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
  const std::vector<hsize_t> origin(3, 0);
  unsigned skipped = 0;
  haddr_t address = 0;
  hsize_t bytes = 0;
  H5Dget_chunk_info_by_coord(*Handle(H5Dopen2(*file, "/data", H5P_DEFAULT)), origin.data(), &skipped,
                             &address, &bytes);
  return {static_cast<std::int64_t>(address), static_cast<std::int64_t>(address + bytes)};
}

class Hdf5Filters : public testing::TestWithParam<Encoding> {
 protected:
  void SetUp() override {
    const formats::hdf5::Lock lock;
    const H5Z_filter_t plugin = GetParam().plugin;
    if (plugin != 0 && formats::hdf5::find_filter_plugin(plugin) == nullptr) GTEST_SKIP() << "no such plugin";
  }

  TempFolder folder;
  std::filesystem::path path = folder / "a.h5";
  HostArray volume = counts({5, 70, 67});
};

INSTANTIATE_TEST_SUITE_P(
    With, Hdf5Filters,
    testing::Values(
        Encoding{"None", in_turn({})}, Encoding{"Gzip", gzip, 0, true},
        Encoding{"Checksum", H5Pset_fletcher32, 0, true},
        Encoding{"ShuffleGzipChecksum", in_turn({H5Pset_shuffle, gzip, H5Pset_fletcher32}), 0, true},
        Encoding{"ChecksumShuffleGzip", in_turn({H5Pset_fletcher32, H5Pset_shuffle, gzip}), 0, true},
        by_plugin("Lz4", filter_id::lz4, {0}), by_plugin("Lz4InBlocks", filter_id::lz4, {300}),
        by_plugin("Bitshuffle", filter_id::bitshuffle, {0, 0}),
        by_plugin("BitshuffleLz4", filter_id::bitshuffle, {0, 2})),
    testing::PrintToStringParamName());

// Large chunks are read by their addresses; small ones, and those behind a user block, through the library.
TEST_P(Hdf5Filters, DecodesChunksOfAnyShape) {
  for (const Shape& chunk : {Shape{1, 70, 67}, Shape{3, 41, 40}, Shape{2, 9, 11}}) {
    for (const bool is_unusual : {false, true}) {
      Hdf5Builder(path, is_unusual && chunk[0] == 1 ? 512 : 0)
          .array("/data", volume, {.chunk = chunk, .big_endian = is_unusual, .adjust = GetParam().adjust});
      expect_holds(*open_array(path), volume);
    }
  }
}

TEST_P(Hdf5Filters, ADamagedChunkIsRefusedByNameOrAtLeastDoesNoHarm) {
  Hdf5Builder(path).array("/data", volume, {.chunk = {1, 70, 67}, .adjust = GetParam().adjust});
  const std::string sound = content_of(path);
  const Range chunk = first_chunk(path);
  std::minstd_rand random(4);
  for (int trial = 0; trial < 60; ++trial) {
    std::string damaged = sound;
    // Every byte of the chunk's header, and then any.
    const std::int64_t at = chunk.begin + (trial < 16 ? trial : random() % (chunk.size() - 8));
    damaged[at] = static_cast<char>(damaged[at] ^ (1 + random() % 254));
    folder.write("a.h5", damaged);
    try {
      const HostArray read = read_all(path);
      EXPECT_TRUE(!GetParam().has_checksum || read.bytes == volume.bytes) << at;
      EXPECT_TRUE(box_of(read, {1, 0, 0}, {1, 70, 67}).bytes == box_of(volume, {1, 0, 0}, {1, 70, 67}).bytes);
    } catch (const Error& error) {
      EXPECT_EQ(error.status(), Status::bad_input);
      EXPECT_THAT(error.what(), AllOf(HasSubstr("a.h5:/data"), HasSubstr("chunk at [0, 0, 0] is damaged")));
    }
  }
}

TEST_P(Hdf5Filters, UnwrittenChunksHoldTheFillValue) {
  const auto fill = [](hid_t creation) {
    const int value = 77;
    H5Pset_fill_value(creation, H5T_NATIVE_INT, &value);
  };
  for (const Shape& chunk : {Shape{1, 70, 67}, Shape{2, 9, 11}}) {
    Hdf5Builder(path).array("/data", {volume.dtype, volume.shape, {}},
                            {.chunk = chunk, .adjust = in_turn({fill, GetParam().adjust})});
    EXPECT_THAT(read_all(path).values(), testing::Each(77));
  }
}

TEST(Lz4Check, AcceptsOnlyChunksThatStayWithinBounds) {
  // 16 bytes in one block: the literals "ab", a copy of 9 from 2 back, and 5 more literals.
  const std::vector<unsigned char> sound = {0, 0,  0,    0,   0,   0, 0, 16,   0, 0, 0, 16, 0, 0,
                                            0, 11, 0x25, 'a', 'b', 2, 0, 0x50, 1, 2, 3, 4,  5};
  const auto verdicts = [](formats::hdf5::Stored chunk) {
    return formats::hdf5::is_sound_lz4(chunk, 100) +
           formats::hdf5::is_sound_bitshuffle(chunk, 100, std::vector<unsigned>{0, 3, 2, 0, 2});
  };
  EXPECT_EQ(verdicts(sound), 2);
  for (std::size_t size = 0; size < sound.size(); ++size)
    EXPECT_EQ(verdicts({sound.data(), size}), 0) << size;
  for (const auto& [at, value] : std::vector<std::pair<int, int>>{
           {0, 1}, {7, 32}, {11, 3}, {15, 12}, {16, 0x26}, {16, 0xf5}, {19, 0}, {19, 3}, {21, 0x60}}) {
    std::vector<unsigned char> damaged = sound;
    damaged[at] = value;
    EXPECT_EQ(verdicts(damaged), 0) << at;
  }
}

TEST(Hdf5Chunks, ASlabOfLargeChunksHasOneForEachThread) {
  EXPECT_THAT(formats::stream_axes_of({1800, 2048, 2048}, {1, 2048, 2048}), ElementsAre(StreamAxis{0, 16}));
  EXPECT_THAT(formats::stream_axes_of({1800, 2048, 2048}, {1, 128, 2048}),
              ElementsAre(StreamAxis{0, 1}, StreamAxis{1, 128}));
}

TEST(Hdf5Chunks, AVirtualDatasetMayInterleaveItsSourcesAndLeaveGaps) {
  const TempFolder folder;
  const HostArray volume = counts({9, 6, 7});
  const Hdf5Storage frames{.chunk = {1, 6, 7}, .gzip = true};
  Hdf5Builder(folder / "stack.h5").array("/data", volume, frames);
  Hdf5Builder(folder / "image.h5").array("/data", counts({3, 4}));
  struct Selection {
    std::vector<hsize_t> start, stride, count, block;
  };
  const auto space = [](const std::vector<hsize_t>& sizes, const Selection& picked) {
    formats::hdf5::Handle id(H5Screate_simple(static_cast<int>(sizes.size()), sizes.data(), nullptr));
    H5Sselect_hyperslab(*id, H5S_SELECT_SET, picked.start.data(), picked.stride.data(), picked.count.data(),
                        picked.block.data());
    return id;
  };
  const auto box = [](const std::vector<hsize_t>& start, const std::vector<hsize_t>& sizes) {
    const std::vector<hsize_t> ones(start.size(), 1);
    return Selection{start, ones, sizes, ones};
  };
  // The second of these has gaps along later axes, which only the library can read.
  for (const Selection& last :
       {box({10, 2, 1}, {1, 3, 4}), Selection{{10, 0, 0}, {1, 2, 2}, {1, 3, 4}, {1, 1, 1}}}) {
    const auto map_sources = [&](hid_t creation) {
      const int fill = 77;
      H5Pset_fill_value(creation, H5T_NATIVE_INT, &fill);
      H5Pset_virtual(creation, *space({12, 6, 7}, {{0, 0, 0}, {3, 1, 1}, {3, 1, 1}, {2, 6, 7}}), "stack.h5",
                     "/data", *space({9, 6, 7}, box({3, 0, 0}, {6, 6, 7})));
      H5Pset_virtual(creation, *space({12, 6, 7}, {{2, 1, 0}, {3, 1, 1}, {3, 1, 1}, {1, 4, 5}}), "stack.h5",
                     "/data", *space({9, 6, 7}, box({0, 2, 2}, {3, 4, 5})));
      H5Pset_virtual(creation, *space({12, 6, 7}, last), "image.h5", "/data",
                     *space({3, 4}, box({0, 0}, {3, 4})));
    };
    HostArray expected{DType::uint16, {12, 6, 7}, std::string(std::size_t{2} * 12 * 6 * 7, '\0')};
    Hdf5Builder(folder / "a.h5")
        .array("/data", {expected.dtype, expected.shape, {}}, {.adjust = map_sources});
    {
      const formats::hdf5::Handle file(H5Fopen((folder / "a.h5").c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
      ASSERT_GE(H5Dread(*formats::hdf5::Handle(H5Dopen2(*file, "/data", H5P_DEFAULT)), H5T_NATIVE_UINT16,
                        H5S_ALL, H5S_ALL, H5P_DEFAULT, expected.bytes.data()),
                0);
    }
    EXPECT_EQ(expected.values().back(), 77);
    expect_holds(*open_array(folder / "a.h5"), expected);
  }

  // Only a reader that decodes the sources itself can name the chunk.
  Hdf5Builder(folder / "a.h5").joined("/data", {"stack.h5", "stack.h5"}, volume.shape);
  const Range chunk = first_chunk(folder / "stack.h5");
  std::fstream(folder / "stack.h5", std::ios::in | std::ios::out).seekp(chunk.begin) << "damage";
  EXPECT_THAT(error_of([&] { read_all(folder / "a.h5"); }),
              HasSubstr("stack.h5:/data: the chunk at [0, 0, 0]"));
}

}  // namespace
}  // namespace kiln::test::hdf5_chunks
