#include "formats/files/arrays.hpp"

#include <png.h>
#include <sys/resource.h>

#include <algorithm>
#include <csignal>
#include <numeric>
#include <random>

namespace kiln::test {

std::vector<DType> all_dtypes() {
  std::vector<DType> dtypes;
  for (int i = 0; i <= static_cast<int>(DType::complex128); ++i) dtypes.push_back(static_cast<DType>(i));
  return dtypes;
}

HostArray random_array(DType dtype, const Shape& shape, unsigned seed) {
  std::minstd_rand random(seed);
  std::string bytes(element_count(shape) * size_of(dtype), '\0');
  for (char& byte : bytes) byte = static_cast<char>(random() >> 8 & (dtype == DType::boolean ? 1 : 0xff));
  return {dtype, shape, bytes};
}

HostArray counting_array(const Shape& shape, int first) {
  std::vector<std::uint16_t> values(element_count(shape));
  std::iota(values.begin(), values.end(), first);
  return HostArray::of(DType::uint16, shape, values);
}

HostArray box_of(const HostArray& array, const Shape& offset, const Shape& shape) {
  const std::size_t element = size_of(array.dtype);
  const std::int64_t count = element_count(shape);
  HostArray box{array.dtype, shape, {}};
  for (std::int64_t i = 0; i < count; ++i) {
    std::int64_t source = 0;
    std::int64_t stride = 1;
    std::int64_t rest = i;
    for (std::size_t axis = shape.size(); axis-- > 0;) {
      source += (offset[axis] + rest % shape[axis]) * stride;
      rest /= shape[axis];
      stride *= array.shape[axis];
    }
    box.bytes.append(array.bytes, source * element, element);
  }
  return box;
}

std::string byte_swapped(std::string bytes, std::size_t word) {
  for (std::size_t i = 0; i < bytes.size(); i += word) std::reverse(&bytes[i], &bytes[i + word]);
  return bytes;
}

HostArray read_box(const formats::ArrayReader& reader, const Shape& offset, const Shape& shape) {
  const DType dtype = reader.spec().dtype;
  HostArray box{dtype, shape, std::string(element_count(shape) * size_of(dtype), '\xa5')};
  reader.read({box.bytes.data(), dtype, shape, offset});
  return box;
}

HostArray read_all(const std::filesystem::path& path, const formats::ReadOptions& options) {
  const auto reader = formats::open_array(path, options);
  return read_box(*reader, Shape(reader->spec().rank(), 0), reader->spec().shape());
}

void expect_holds(const formats::ArrayReader& reader, const HostArray& expected) {
  ASSERT_EQ(name_of(reader.spec().dtype), name_of(expected.dtype));
  ASSERT_EQ(reader.spec().shape(), expected.shape);
  Shape offset(expected.shape.size(), 0);
  EXPECT_TRUE(read_box(reader, offset, expected.shape).bytes == expected.bytes) << reader.name();

  std::minstd_rand random(7);
  for (int trial = 0; trial < 8 && !expected.bytes.empty(); ++trial) {
    Shape shape = expected.shape;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      const bool is_whole = random() % 3 == 0;
      offset[axis] = is_whole ? 0 : random() % shape[axis];
      if (!is_whole) shape[axis] = 1 + random() % (shape[axis] - offset[axis]);
    }
    EXPECT_TRUE(read_box(reader, offset, shape).bytes == box_of(expected, offset, shape).bytes)
        << reader.name() << ": " << testing::PrintToString(shape) << " from "
        << testing::PrintToString(offset);
  }
}

void write_slabs(const formats::WritePlan& plan, const std::filesystem::path& path, const HostArray& array,
                 int axis, std::int64_t items) {
  const auto writer = plan.create(path);
  Shape offset(array.shape.size(), 0);
  for (Shape shape = array.shape; offset[axis] < array.shape[axis]; offset[axis] += items) {
    shape[axis] = std::min(items, array.shape[axis] - offset[axis]);
    HostArray slab = box_of(array, offset, shape);
    writer->write({slab.bytes.data(), array.dtype, shape, offset});
  }
  writer->close();
}

void write_array(const std::filesystem::path& path, const HostArray& array, int axis) {
  write_slabs(formats::plan_array_output(path, ArraySpec::of(array.dtype, array.shape)), path, array, axis);
}

std::string full_disk_error(const std::filesystem::path& path, const HostArray& array, std::size_t bytes) {
  const TempFolder staging;
  const auto plan = formats::plan_array_output(path, ArraySpec::of(array.dtype, array.shape));
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit small{bytes, before.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  std::string message = error_of([&] { write_slabs(plan, staging / "staged", array); }, Status::failure);
  setrlimit(RLIMIT_FSIZE, &before);
  std::signal(SIGXFSZ, handler);
  return message;
}

std::string content_of(const std::filesystem::path& path) {
  if (!std::filesystem::is_directory(path)) {
    const formats::BinaryFile file(path);
    return file.read(0, file.size());
  }
  std::string content;
  for (const auto& file : formats::Files(std::filesystem::directory_iterator(path), {}))
    content += file.filename().string() + content_of(file);
  return content;
}

HostArray load_png(const std::filesystem::path& path) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  if (png_image_begin_read_from_file(&image, path.c_str()) == 0) fail("{}: {}", path.string(), image.message);
  image.format = PNG_FORMAT_GRAY;
  HostArray picture{DType::uint8, {image.height, image.width}, {}};
  picture.bytes.resize(element_count(picture.shape));
  png_image_finish_read(&image, nullptr, picture.bytes.data(), 0, nullptr);
  return picture;
}

}  // namespace kiln::test
