#include "formats/files/arrays.hpp"
#include "formats/files/hdf5_builder.hpp"
#include "support/pipelines.hpp"

namespace kiln::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Io : public testing::Test {
 protected:
  Io() { save_npy(folder / "in.npy", volume); }

  /// Reads with the first parameters, and writes to `output` with the others.
  void copy(const std::string& read, const std::string& output, const std::string& write = "op: io.write") {
    run_steps(folder,
              fmt::format("[{{id: read, op: io.read, {}}}, {{id: write, path: '{}', {}}}]", read,
                          (folder / output).string(), write),
              {.slab_items = 2});
  }

  TempFolder folder;
  HostArray volume = counting_array({5, 6, 7});
};

TEST_F(Io, StreamsFromFormatToFormat) {
  copy("path: in.npy", "a.H5", "op: io.write, dataset: /scan/volume");
  copy("path: a.H5, dataset: scan/volume", "b.raw");
  copy("path: b.raw, shape: [5, 6, 7], raw_dtype: uint16, dtype: float32", "c.npy");
  const HostArray result = load_npy(folder / "c.npy");
  EXPECT_EQ(result.dtype, DType::float32);
  EXPECT_EQ(result.shape, volume.shape);
  EXPECT_EQ(result.values(), volume.values());
}

TEST_F(Io, ReadsRawFilesOfAnyName) {
  folder.write("a.vol", "head" + byte_swapped(volume.bytes, 2));
  copy("path: a.vol, shape: [5, 6, 7], raw_dtype: uint16, byte_order: big, offset: 4", "out.npy");
  EXPECT_EQ(load_npy(folder / "out.npy").values(), volume.values());
}

TEST_F(Io, NamesOfAxesSurviveHdf5) {
  copy("path: in.npy, axes: [z, y, x]", "a.h5");
  copy("path: a.h5", "b.nxs");
  EXPECT_EQ(formats::open_array(folder / "b.nxs")->spec().to_string(), "uint16 (z: 5, y: 6, x: 7)");
}

TEST_F(Io, CopiesAFileThatStreamsOnlyAlongItsSecondAxis) {
  Hdf5Builder(folder / "a.h5").array("/data", volume, {.chunk = {5, 1, 7}, .gzip = true});
  copy("path: a.h5", "out.npy");
  EXPECT_EQ(load_npy(folder / "out.npy").values(), volume.values());
}

TEST_F(Io, ReadsWhatWasNeverWrittenOnlyIfToldTo) {
  Hdf5Builder(folder / "a.h5").array("/data", {volume.dtype, volume.shape, {}});
  EXPECT_THAT(error_of([&] { copy("path: a.h5", "out.npy"); }), HasSubstr("`sparse: true`"));
  copy("path: a.h5, sparse: true", "out.npy");
  EXPECT_THAT(load_npy(folder / "out.npy").values(), testing::Each(0));
}

TEST_F(Io, NeverWritesOverItsInput) {
  EXPECT_THAT(error_of([&] { copy("path: in.npy, dtype: float64", "in.npy"); }),
              HasSubstr("replace the input"));
  EXPECT_EQ(load_npy(folder / "in.npy").bytes, volume.bytes);
}

TEST_F(Io, NeverWritesOverAFileThatItsInputLinksTo) {
  Hdf5Builder(folder / "frames.h5").array("/data", volume);
  Hdf5Builder(folder / "a.h5").external_link("/data", "frames.h5", "/data");
  EXPECT_THAT(error_of([&] { copy("path: a.h5, dtype: float64", "frames.h5"); }),
              HasSubstr("replace the input"));
  EXPECT_EQ(read_all(folder / "frames.h5").bytes, volume.bytes);
}

TEST_F(Io, SharedAndResumedRunsGiveTheSameBytes) {
  save_npy(folder / "in.npy", random_array(DType::uint16, {9, 11, 7}));
  for (const std::string name : {"a.npy", "a.raw", "a.h5", "a.tif", "a", "a.nii", "a.nii.gz", "a.png"}) {
    const auto written = [&](const RunSettings& settings) {
      const TempFolder outputs;
      run_steps(
          folder,
          fmt::format("[{{id: read, op: io.read, path: in.npy}}, {{id: write, op: io.write, path: '{}'}}]",
                      (outputs / name).string()),
          settings);
      return content_of(outputs / name);
    };
    const std::string plain = written({});
    EXPECT_TRUE(written({.slab_items = 2, .members = 3}) == plain) << name;
    EXPECT_TRUE(written({.slab_items = 2, .keeps_stopping = true}) == plain) << name;
    EXPECT_TRUE(written({.slab_items = 2, .members = 3, .keeps_stopping = true}) == plain) << name;
  }
}

TEST_F(Io, PreviewsASliceAcrossANamedAxis) {
  copy("path: in.npy, axes: [z, y, x]", "a.png", "op: io.preview, axis: y, index: 1, window: [0, 255]");
  EXPECT_EQ(load_png(folder / "a.png").values(), box_of(volume, {0, 1, 0}, {5, 1, 7}).values());
  copy("path: in.npy", "b.png");
  EXPECT_EQ(load_png(folder / "b.png").shape, (Shape{6, 7}));
}

TEST_F(Io, RefusesMistakesAndWritesNothing) {
  folder.write("in.raw", volume.bytes);
  folder.write("kept.npy/thesis.txt", "");
  const std::vector<std::array<std::string, 4>> cases = {
      {"path: in.npy", "out.jpg", "op: io.write", "ending of"},
      {"path: in.npy", "kept.npy", "op: io.write", "folder"},
      {"path: in.npy", "out.npy", "op: io.write, dataset: x", "`dataset` is for HDF5"},
      {"path: in.npy", "out.npy", "op: io.preview", "ends in .png"},
      {"path: in.npy", "out.png", "op: io.preview, axis: 3", "has no axis '3'"},
      {"path: in.npy", "out.png", "op: io.preview, window: [2, 1]", "the smaller first"},
      {"path: in.npy", "out.png", "op: io.preview, percentiles: [1, 101]", "100"},
      {"path: in.raw, shape: [5, 0], raw_dtype: uint8", "out.npy", "op: io.write", "shape"},
      {"path: in.npy, axes: [y, x]", "out.npy", "op: io.write", "3 axes, not 2"},
      {"path: in.npy, axes: [x, y, x]", "out.npy", "op: io.write", "two axes are called 'x'"},
      {"path: in.npy, dtype: int8", "out.npy", "op: io.write", "does not fit into int8"},
      {"path: in.raw", "out.npy", "op: io.write", "give its `shape` and `raw_dtype`"},
      {"path: in.raw, shape: [5, 6, 7]", "out.npy", "op: io.write", "both `shape` and `raw_dtype`"},
      {"path: gone.npy", "out.npy", "op: io.write", "gone.npy"},
  };
  for (const auto& entry : cases) {
    EXPECT_THAT(error_of([&] { copy(entry[0], entry[1], entry[2]); }), HasSubstr(entry[3]));
  }
  EXPECT_THAT(folder.names(), ElementsAre("in.npy", "in.raw", "kept.npy", "pipeline.yaml"));
}

}  // namespace
}  // namespace kiln::test
