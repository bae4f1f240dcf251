#include <cmath>
#include <random>

#include "formats/files/arrays.hpp"
#include "formats/gzip_file.hpp"

namespace kiln::test::nifti {
namespace {

using testing::AllOf;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pointwise;
using Matrix = std::array<double, 16>;

/// A file of int16 (3, 2, 2, 2) that count up from 0, put together from the standard's offsets.
class Image {
 public:
  explicit Image(int version = 1, bool is_swapped = false)
      : is_second_(version == 2), is_swapped_(is_swapped) {
    constexpr int extension_bytes = 32;
    const int header_bytes = is_second_ ? 540 : 348;
    bytes.resize(header_bytes + 4 + extension_bytes);
    put<std::int32_t>(0, {static_cast<double>(header_bytes)});
    bytes.replace(is_second_ ? 4 : 344, is_second_ ? 8 : 3,
                  is_second_ ? std::string("n+2\0\r\n\x1a\n", 8) : "n+1");
    bytes[header_bytes] = 1;
    put<std::int32_t>(header_bytes + 4, {extension_bytes, 6});
    field<float, std::int64_t>(108, 168, {static_cast<double>(bytes.size())});
    field<std::int16_t, std::int64_t>(40, 16, {4, 3, 2, 2, 2});
    field<std::int16_t, std::int16_t>(70, 12, {4, 16});
    field<float, double>(76, 104, {-1, 2, 3, 4, 1500});
    for (int i = 0; i < 24; ++i) put<std::int16_t>(bytes.size(), {static_cast<double>(i)});
  }

  template <class First, class Second>
  void field(std::size_t first_offset, std::size_t second_offset, const std::vector<double>& values) {
    is_second_ ? put<Second>(second_offset, values) : put<First>(first_offset, values);
  }

  std::unique_ptr<formats::ArrayReader> open() { return formats::open_array(folder.write("a.nii", bytes)); }

  TempFolder folder;
  std::string bytes;

 private:
  template <class T>
  void put(std::size_t offset, const std::vector<double>& values) {
    const std::string plain =
        HostArray::of(DType::uint8, {}, std::vector<T>(values.begin(), values.end())).bytes;
    bytes.replace(offset, plain.size(), is_swapped_ ? byte_swapped(plain, sizeof(T)) : plain);
  }

  bool is_second_;
  bool is_swapped_;
};

Matrix affine_of(const formats::ArrayReader& reader) { return reader.spec().affine.value_or(Matrix{}); }

TEST(Nifti, TakesTheMarksThatTheReferenceLibraryWrites) {
  Image image(2);
  const std::vector<double> values = image.open()->read_numbers();
  for (const std::string mark : {"n+2", "ni2"}) {
    image.bytes.replace(4, 8, mark + std::string(5, '\0'));
    EXPECT_EQ(image.open()->read_numbers(), values);
  }
  image.field<float, std::int64_t>(108, 168, {0});
  EXPECT_THAT(error_of([&] { image.open(); }), HasSubstr(".hdr and .img"));
}

TEST(Nifti, ReadsBothVersionsAndByteOrders) {
  std::vector<std::int16_t> values(24);
  for (int i = 0; i < 24; ++i) values[i] = i / 8 + 3 * (i / 4 % 2) + 6 * (i / 2 % 2) + 12 * (i % 2);
  for (const int kind : {0, 1, 2, 3}) {
    Image image(1 + kind / 2, kind % 2 == 1);
    expect_holds(*image.open(), HostArray::of(DType::int16, {3, 2, 2, 2}, values));
    EXPECT_EQ(image.open()->spec().to_string(), "int16 (x: 3, y: 2, z: 2, volume: 2)");
    EXPECT_EQ(affine_of(*image.open()), (Matrix{-2, 0, 0, 2, 0, 3, 0, -1.5, 0, 0, 4, -2, 0, 0, 0, 1}));

    // A quarter turn about z, and z reversed.
    image.field<std::int16_t, std::int32_t>(252, 344, {1, 0});
    image.field<float, double>(256, 352, {0, 0, std::sqrt(0.5), 7, 8, 9});
    image.field<float, double>(280, 400, {1, 2, 0, 4, 0, 6, 0, 8, 0, 0, 11, 12});
    EXPECT_THAT(affine_of(*image.open()),
                Pointwise(DoubleNear(1e-6), Matrix{0, -3, 0, 7, 2, 0, 0, 8, 0, 0, -4, 9, 0, 0, 0, 1}));
    image.field<std::int16_t, std::int32_t>(252, 344, {1, 4});
    EXPECT_EQ(affine_of(*image.open()), (Matrix{1, 2, 0, 4, 0, 6, 0, 8, 0, 0, 11, 12, 0, 0, 0, 1}));
    EXPECT_EQ(member(image.open()->spec().attributes, "space"), Value("mni"));

    // Micrometres and milliseconds.
    image.field<std::uint8_t, std::int32_t>(123, 500, {3 + 16});
    EXPECT_DOUBLE_EQ(affine_of(*image.open())[11], 0.012);
    EXPECT_EQ(image.open()->spec().axes[3].spacing, 1.5);
  }
}

TEST(Nifti, ScalesUnlessTheSlopeSaysNot) {
  Image image;
  image.field<float, double>(112, 176, {0.5, -3});
  EXPECT_EQ(image.open()->spec().dtype, DType::float32);
  EXPECT_THAT(read_box(*image.open(), {1, 0, 0, 0}, {1, 1, 1, 2}).values(), ElementsAre(-2.5, 3.5));
  for (const double slope : {0.0, std::nan("")}) {
    image.field<float, double>(112, 176, {slope, -3});
    EXPECT_EQ(image.open()->spec().dtype, DType::int16);
    EXPECT_EQ(image.open()->read_numbers()[1], 12);
  }
}

TEST(Nifti, PutsColoursOnALastAxis) {
  Image image;
  image.field<std::int16_t, std::int64_t>(40, 16, {2, 2, 2});
  image.field<std::int16_t, std::int16_t>(70, 12, {128, 24});
  EXPECT_EQ(image.open()->spec().to_string(), "uint8 (x: 2, y: 2, channel: 3)");
  EXPECT_THAT(image.open()->read_numbers(), ElementsAre(0, 0, 1, 3, 0, 4, 0, 2, 0, 0, 5, 0));
}

TEST(Nifti, KeepsEveryTypeThroughSlabsAlongAnyAxis) {
  const TempFolder folder;
  const std::vector<Shape> shapes = {{19, 4, 3, 18}, {5}, {3, 1, 7}, {2, 3, 2, 1, 3}, {40000, 2}};
  std::size_t turn = 0;
  for (const DType dtype : all_dtypes()) {
    if (dtype == DType::boolean || dtype == DType::float16) continue;
    const HostArray array = random_array(dtype, shapes[turn % shapes.size()]);
    const auto path = folder / (std::string(name_of(dtype)) + (turn % 2 == 0 ? ".NII.GZ" : ".nii"));
    write_slabs(formats::plan_array_output(path, ArraySpec::of(dtype, array.shape)), path, array,
                static_cast<int>(turn / 2 % array.shape.size()), array.shape[0] > 100 ? 999 : 2);
    EXPECT_EQ(formats::is_gzip(formats::BinaryFile(path)), turn++ % 2 == 0);
    expect_holds(*formats::open_array(path), array);
  }
  write_array(folder / "halves.nii", HostArray::of<std::uint16_t>(DType::float16, {2}, {0x3c00, 0xc100}));
  EXPECT_THAT(read_all(folder / "halves.nii").values(), ElementsAre(1, -2.5));
  write_array(folder / "marks.nii", HostArray::of<std::uint8_t>(DType::boolean, {2}, {1, 0}));
  EXPECT_THAT(read_all(folder / "marks.nii").values(), ElementsAre(1, 0));
}

TEST(Nifti, WritesAQformThatAgreesWithTheSform) {
  const TempFolder folder;
  std::minstd_rand random(3);
  for (int trial = 0; trial < 40; ++trial) {
    // Half of the trials are quarter turns and reflections alone.
    Matrix affine = {2, 0, 0, -90, 0, trial % 4 < 2 ? 3.0 : -3.0, 0, 17, 0, 0, 0.5, 4, 0, 0, 0, 1};
    for (int axis = 0; axis < 3; ++axis) {
      const double angle = trial % 2 == 0 ? random() % 4 * M_PI / 2 : random() % 628 / 100.0;
      for (int i = 0; i < 3; ++i) {
        double& u = affine[4 * axis + i];
        double& v = affine[4 * ((axis + 1) % 3) + i];
        std::tie(u, v) =
            std::pair(u * std::cos(angle) - v * std::sin(angle), u * std::sin(angle) + v * std::cos(angle));
      }
    }
    ArraySpec spec = ArraySpec::of(DType::uint16, {2, 2, 2});
    spec.affine = affine;
    const auto path = folder / fmt::format("{}.nii", trial);
    write_slabs(formats::plan_array_output(path, spec), path, counting_array({2, 2, 2}));
    EXPECT_THAT(affine_of(*formats::open_array(path)), Pointwise(DoubleNear(1e-6), affine));
    formats::BinaryFile(formats::Destination{path, path}).write(254, "\0", 2);
    EXPECT_THAT(affine_of(*formats::open_array(path)), Pointwise(DoubleNear(1e-4), affine)) << trial;
  }
}

TEST(Nifti, KeepsSpacingsInAnyUnitOrNone) {
  const TempFolder folder;
  const auto spacings_of = [&](const std::string& length, const std::string& time) {
    const ArraySpec spec{DType::uint16,
                         {{"", 1, 250, length}, {"", 1, -500, length}, {"", 1}, {"", 1, 1500, time}}};
    const auto path = folder / (length + time + "a.nii");
    write_slabs(formats::plan_array_output(path, spec), path, counting_array({1, 1, 1, 1}));
    const auto reader = formats::open_array(path);
    std::vector<double> spacings;
    for (const Axis& axis : reader->spec().axes) spacings.push_back(axis.spacing.value_or(0));
    return spacings;
  };
  EXPECT_THAT(spacings_of("", ""), ElementsAre(250, 500, 1, 1500));
  EXPECT_THAT(spacings_of("um", "ms"), ElementsAre(0.25, 0.5, 1, 1.5));
  EXPECT_THAT(spacings_of("cm", "s"), ElementsAre(2500, 5000, 1, 1500));
}

TEST(Nifti, InflatesAFileOnce) {
  const TempFolder folder;
  const HostArray array = counting_array({40, 3, 2});
  write_array(folder / "a.nii.gz", array);
  const auto reader = formats::open_array(folder / "a.nii.gz");
  read_box(*reader, {0, 0, 0}, {1, 3, 2});
  std::filesystem::resize_file(folder / "a.nii.gz", 0);
  expect_holds(*reader, array);
}

TEST(Nifti, NamesWhatIsWrongWithAFile) {
  const auto refusal = [](const std::function<void(Image&)>& damage) {
    Image image;
    damage(image);
    std::string message = error_of([&] { EXPECT_FALSE(image.open()->read_numbers().empty()); });
    EXPECT_THAT(message, HasSubstr("a.nii"));
    return message;
  };
  const auto with_sizes = [&](const std::vector<double>& dim) {
    return refusal([&](Image& image) { image.field<std::int16_t, std::int64_t>(40, 16, dim); });
  };
  EXPECT_THAT(refusal([](Image& image) { image.bytes = "text"; }), HasSubstr("not a NIfTI file"));
  EXPECT_THAT(refusal([](Image& image) { image.bytes.resize(200); }), HasSubstr("truncated"));
  EXPECT_THAT(refusal([](Image& image) { image.bytes.pop_back(); }), HasSubstr("truncated"));
  EXPECT_THAT(refusal([](Image& image) { image.bytes[345] = 'i'; }), HasSubstr(".hdr and .img"));
  EXPECT_THAT(refusal([](Image& image) { image.bytes[70] = 1; }), HasSubstr("type 1"));
  EXPECT_THAT(refusal([](Image& image) { image.field<float, double>(108, 168, {NAN}); }),
              HasSubstr("damaged"));
  EXPECT_THAT(with_sizes({8}), HasSubstr("8 axes"));
  EXPECT_THAT(with_sizes({2, 3, -1}), HasSubstr("size -1"));
  with_sizes({7, 32767, 32767, 32767, 32767, 32767, 32767, 32767});
  EXPECT_THAT(refusal([](Image& image) {
                const auto path = image.folder / "short.gz";
                formats::GzipWriter file({path, path});
                file.write(image.bytes.substr(0, image.bytes.size() - 1));
                file.close();
                const formats::BinaryFile written(path);
                image.bytes = written.read(0, written.size());
              }),
              HasSubstr("truncated"));
}

TEST(Nifti, NamesTheOutputThatCannotBeWritten) {
  EXPECT_THAT(error_of([] { formats::plan_array_output("a.nii", ArraySpec::of(DType::uint8, Shape(8, 1))); }),
              AllOf(HasSubstr("a.nii"), HasSubstr("1 to 7 axes")));
  for (const char* name : {"full.nii", "full.nii.gz"}) {
    EXPECT_THAT(full_disk_error(name, random_array(DType::uint8, {50, 50}), 1000), HasSubstr(name));
  }
}

}  // namespace
}  // namespace kiln::test::nifti
