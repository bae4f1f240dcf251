#include "formats/files/arrays.hpp"

namespace kiln::test {
namespace {

using formats::open_array;
using formats::StreamAxis;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

std::string npy(const std::string& descr, const std::string& shape, const std::string& body,
                bool fortran = false, char version = 1) {
  const std::string header = fmt::format("{{'descr': {}, 'fortran_order': {}, 'shape': {}, }}\n", descr,
                                         fortran ? "True" : "False", shape);
  std::string length(version == 1 ? 2 : 4, '\0');
  length[0] = static_cast<char>(header.size());
  return std::string("\x93NUMPY") + version + '\0' + length + header + body;
}

TEST(Npy, ReadsAndWritesEveryTypeAlongEveryAxis) {
  for (const DType dtype : all_dtypes()) {
    const TempFolder folder;
    const HostArray array = random_array(dtype, {5, 7, 11});
    save_npy(folder / "in.npy", array);
    expect_holds(*open_array(folder / "in.npy"), array);
    for (const int axis : {0, 1, 2}) {
      const auto path = folder / fmt::format("{}.NPY", axis);
      write_array(path, array, axis);
      const HostArray written = load_npy(path);
      EXPECT_TRUE(written.dtype == dtype && written.shape == array.shape && written.bytes == array.bytes);
    }
  }
}

TEST(Npy, ReadsScalarsListsAndEmptyArrays) {
  const TempFolder folder;
  for (const Shape& shape : {Shape{}, Shape{9}, Shape{0, 3}}) {
    save_npy(folder / "a.npy", counting_array(shape, 5));
    expect_holds(*open_array(folder / "a.npy"), counting_array(shape, 5));
  }
}

TEST(Npy, ReadsEveryVersionAndByteOrder) {
  const TempFolder folder;
  const HostArray array = random_array(DType::complex64, {3, 4});
  for (const char version : {1, 2, 3}) {
    const auto path =
        folder.write("a.npy", npy("'>c8'", "(3L, 4L)", byte_swapped(array.bytes, 4), false, version));
    expect_holds(*open_array(path), array);
  }
}

TEST(Npy, ReadsFortranOrderAndStreamsItFromTheLastAxis) {
  const TempFolder folder;
  const HostArray array = counting_array({4, 5, 6});
  std::string stored;
  for (std::int64_t i = 0; i < 120; ++i) stored += box_of(array, {i % 4, i / 4 % 5, i / 20}, {1, 1, 1}).bytes;
  const auto reader = open_array(folder.write("a.npy", npy("'<u2'", "(4, 5, 6)", stored, true)));
  expect_holds(*reader, array);
  EXPECT_THAT(reader->stream_axes(), ElementsAre(StreamAxis{2, 1}, StreamAxis{1, 1}));
}

TEST(Npy, ArraysOfManyPiecesArriveWhole) {
  const TempFolder folder;
  const HostArray array = random_array(DType::complex128, {2, 301, 503});
  write_array(folder / "a.npy", array);
  EXPECT_TRUE(load_npy(folder / "a.npy").bytes == array.bytes);
  expect_holds(*open_array(folder / "a.npy"), array);

  const auto transposed =
      open_array(folder.write("f.npy", npy("'<c16'", "(503, 301, 2)", array.bytes, true)));
  const HostArray all = read_box(*transposed, {0, 0, 0}, {503, 301, 2});
  for (std::int64_t i = 0; i < 301; ++i) {
    const std::int64_t j = i * 5 % 503;
    ASSERT_EQ(box_of(all, {j, i, i % 2}, {1, 1, 1}).bytes, box_of(array, {i % 2, i, j}, {1, 1, 1}).bytes);
  }
}

TEST(Npy, RefusesWhatItCannotRead) {
  const TempFolder folder;
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "not an NPY file"},
      {"1,2,3,4,5,6,7,8", "not an NPY file"},
      {npy("'<f4'", "(3,)", "12345678"), "truncated"},
      {npy("'<f4'", "(3,)", "").substr(0, 30), "truncated"},
      {npy("'<f4'", "(9999999999, 9999999999)", ""), "impossible"},
      {npy("'<f4'", "(-1,)", ""), "shape"},
      {npy("'<f4'", "()", "1234", false, 4), "version 4"},
      {npy("'|O'", "(1,)", ""), "Python objects"},
      {npy("'<U3'", "(1,)", ""), "not numbers"},
      {npy("[('x', '<f4')]", "(1,)", ""), "structured"},
      {npy("'<f16'", "(1,)", ""), "float64"},
  };
  for (const auto& [content, cause] : cases) {
    const auto path = folder.write("bad.npy", content);
    EXPECT_THAT(error_of([&] { open_array(path); }), AllOf(HasSubstr("bad.npy"), HasSubstr(cause)));
  }
}

TEST(Raw, ReadsAfterAHeaderInEitherByteOrder) {
  const TempFolder folder;
  const HostArray array = counting_array({3, 5});
  const auto path = folder.write("a.vol", "abc" + byte_swapped(array.bytes, 2));
  expect_holds(*open_array(path, {.raw = {{DType::uint16, {3, 5}, 3, std::endian::big}}}), array);
  EXPECT_THAT(error_of([&] {
                open_array(path, {.raw = {{DType::uint16, {3, 4}, 3}}});
              }),
              AllOf(HasSubstr("a.vol has 33 bytes"), HasSubstr("makes 27")));
}

}  // namespace
}  // namespace kiln::test
