// Truncated files and lying headers of every array format, under a cap on memory and time.
#include "formats/files/arrays.hpp"
#include "formats/files/capped.hpp"
#include "formats/files/hdf5_builder.hpp"
#include "formats/gzip_file.hpp"
#include "support/saved_forms.hpp"

namespace kiln::test::damaged_files {
namespace {

using testing::AllOf;
using testing::HasSubstr;

template <class T>
std::string bytes_of(const std::vector<T>& values) {
  return HostArray::of(DType::uint8, {}, values).bytes;
}

class DamagedFiles : public testing::Test {
 protected:
  std::string written(const std::string& name) {
    const TempFolder scratch;
    write_array(scratch / name, volume);
    return content_of(scratch / name);
  }

  /// The refusal must come before anything is read, so that `kiln check` gives it too.
  std::string refusal(const std::string& name, const std::string& bytes,
                      const formats::ReadOptions& options = {}) {
    const auto path = folder.write(name, bytes);
    std::string message = error_of([&] { formats::open_array(path, options); });
    EXPECT_THAT(message, HasSubstr(name));
    return message;
  }

  static std::vector<std::string> names(std::vector<std::string> others) {
    if (has_tiff()) others.emplace_back("a.tif");
    return others;
  }

  TempFolder folder;
  HostArray volume = counting_array({3, 5, 7});
  Capped capped{200, 30};
};

TEST_F(DamagedFiles, EveryTruncationIsRefused) {
  for (const std::string& name : names({"a.npy", "a.raw", "a.nii", "a.nii.gz", "a.h5"})) {
    const std::string whole = written(name);
    formats::ReadOptions options;
    if (name == "a.raw") options.raw = {volume.dtype, volume.shape};
    for (std::size_t size = 0; size < whole.size(); size += name == "a.h5" && size > 200 ? 17 : 1) {
      SCOPED_TRACE(size);
      refusal(name, whole.substr(0, size), options);
    }
  }
}

TEST_F(DamagedFiles, AnyByteMayBeWrong) {
  for (const std::string& name : names({"a.npy", "a.nii"})) {
    const std::string whole = written(name);
    for (std::size_t at = 0; at < whole.size() - volume.bytes.size(); ++at) {
      for (const char byte : {'\0', '9', '\xff'}) {
        const auto path = folder.write(name, std::string(whole).replace(at, 1, 1, byte));
        try {
          EXPECT_LT(read_all(path).bytes.size(), whole.size()) << name << at;
        } catch (const Error& error) {
          EXPECT_EQ(error.status(), Status::bad_input) << error.what();
          EXPECT_THAT(error.what(), HasSubstr(name));
        }
      }
    }
  }
}

TEST_F(DamagedFiles, NpyHeadersMustDescribeTheirFiles) {
  const auto with_shape = [&](const std::string& shape) {
    const std::string header = "{'descr': '<u2', 'fortran_order': False, 'shape': " + shape + "}";
    return std::string("\x93NUMPY\1\0", 8) +
           bytes_of<std::uint16_t>({static_cast<std::uint16_t>(header.size())}) + header + volume.bytes;
  };
  EXPECT_THAT(refusal("a.npy", with_shape("(30000, 50000, 7)")), HasSubstr("truncated"));
  EXPECT_THAT(refusal("a.npy", with_shape("(3, 5, 6)")), HasSubstr("but its header describes"));
  EXPECT_THAT(refusal("a.npy", with_shape("(0, 9999999999, 9999999999)")), HasSubstr("impossible"));
  EXPECT_THAT(refusal("a.npy", with_shape(saved::replaced("(" + std::string(65, '1') + ")", "1", "1,"))),
              HasSubstr("65 axes"));
  EXPECT_THAT(refusal("a.npy.gz", saved::gzipped(written("a.npy"))), HasSubstr("gunzip"));
  expect_holds(*formats::open_array(folder.write("two.npy", written("a.npy") + written("a.npy"))), volume);
}

TEST_F(DamagedFiles, NiftiHeadersMustDescribeTheirFiles) {
  const auto with = [&](std::size_t at, const std::string& field) {
    return written("a.nii").replace(at, field.size(), field);
  };
  const std::string large = with(42, bytes_of<std::int16_t>({1000, 1000, 200}));
  EXPECT_THAT(refusal("a.nii", large), HasSubstr("truncated"));
  // Large enough to inflate to what it claims.
  EXPECT_THAT(refusal("a.nii.gz", saved::gzipped(large + std::string(1 << 19, 'x'))), HasSubstr("truncated"));
  EXPECT_THAT(refusal("a.nii", with(70, bytes_of<std::int16_t>({2}))),
              HasSubstr("16 bits, but the type uint8"));
  EXPECT_THAT(refusal("a.nii", with(252, bytes_of<std::int16_t>({1, 0}) + bytes_of<float>({NAN}))),
              HasSubstr("not finite"));
}

TEST_F(DamagedFiles, NiftiIsReadWhateverItsEndingSaysOfGzip) {
  const std::string plain = written("a.nii");
  const std::string members =
      formats::gzip_member(plain.substr(0, 99)) + formats::gzip_member(plain.substr(99));
  for (const char* name : {"a.nii", "a.nii.gz", "A.NII", "A.Nii.GZ"}) {
    for (const std::string& bytes : {plain, saved::gzipped(plain), members}) {
      expect_holds(*formats::open_array(folder.write(name, bytes)), volume);
    }
  }
}

TEST_F(DamagedFiles, Hdf5ShapesMustFitTheirStorage) {
  const std::string shape = bytes_of<std::int64_t>({3, 5, 7});
  for (const Hdf5Storage& storage :
       {Hdf5Storage{}, {.chunk = {1, 5, 7}}, {.chunk = {1, 5, 7}, .gzip = true}}) {
    Hdf5Builder(folder / "sound.h5")
        .array("/data", volume, storage)
        .numbers("/after", std::vector<double>(999));
    const std::string sound = content_of(folder / "sound.h5");
    for (const std::int64_t frames : {std::int64_t{4}, std::int64_t{1} << 40, std::int64_t{1} << 62}) {
      refusal("a.h5", saved::replaced(sound, shape, bytes_of<std::int64_t>({frames, 5, 7})),
              {.dataset = "/data"});
    }
  }
}

}  // namespace
}  // namespace kiln::test::damaged_files
