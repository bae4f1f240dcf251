// The files in tests/stored/arrays are what release 0.1 wrote. They are never written again: a change of
// format adds new ones beside them.
#include "formats/files/arrays.hpp"

namespace kiln::test::stored_arrays {
namespace {

using testing::ElementsAre;

class StoredArrays : public testing::Test {
 protected:
  ArraySpec spec_of(const std::string& name, const formats::ReadOptions& options = {}) {
    const auto reader = formats::open_array(folder / name, options);
    expect_holds(*reader, counting_array({2, 3, 4}));
    return reader->spec();
  }

  std::filesystem::path folder = "tests/stored/arrays";
  std::array<double, 16> affine = {0, 2, 0, -9, 0.5, 0, 0, 8, 0, 0, 3, 7, 0, 0, 0, 1};
};

TEST_F(StoredArrays, Hdf5KeepsAxesUnitsAndAttributes) {
  for (const char* name : {"volume.h5", "volume.nxs"}) {
    const ArraySpec spec = spec_of(name);
    EXPECT_EQ(spec.to_string(), "uint16 (angle: 2, row: 3, 4)");
    EXPECT_THAT(spec.axes[0].coordinates, ElementsAre(0, 1.5));
    EXPECT_EQ(spec.axes[0].unit, "rad");
    EXPECT_EQ(spec.axes[1].spacing, 6.5e-6);
    EXPECT_EQ(spec.axes[1].unit, "m");
    EXPECT_EQ(spec.axes[2].spacing, std::nullopt);
    EXPECT_EQ(spec.affine, affine);
    EXPECT_TRUE(spec.attributes ==
                (Value::Map{{"space", "mni"}, {"center", 1.25}, {"rows", Value::List{4, 7}}}));
  }
}

TEST_F(StoredArrays, NiftiKeepsItsTransformAndSpace) {
  for (const char* name : {"volume.nii", "volume.nii.gz"}) {
    const ArraySpec spec = spec_of(name);
    EXPECT_EQ(spec.to_string(), "uint16 (x: 2, y: 3, z: 4)");
    EXPECT_EQ(spec.axes[0].spacing, 0.5);
    EXPECT_EQ(spec.axes[0].unit, "mm");
    EXPECT_EQ(spec.affine, affine);
    EXPECT_EQ(member(spec.attributes, "space"), Value("mni"));
  }
}

TEST_F(StoredArrays, TheOthersKeepTheirElements) {
  EXPECT_EQ(spec_of("volume.npy").to_string(), "uint16 (2, 3, 4)");
  EXPECT_EQ(spec_of("volume.raw", {.raw = {{DType::uint16, {2, 3, 4}}}}).to_string(), "uint16 (2, 3, 4)");
  if (!has_tiff()) return;
  for (const char* name : {"volume.tif", "slices"}) EXPECT_EQ(spec_of(name).to_string(), "uint16 (2, 3, 4)");
}

}  // namespace
}  // namespace kiln::test::stored_arrays
