#include "support/fixtures.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <map>
#include <random>
#include <sstream>

#include "core/files.hpp"
#include "core/system.hpp"

namespace kiln::test {
namespace fs = std::filesystem;
namespace {

const std::map<DType, std::string> npy_codes = {
    {DType::boolean, "|b1"},   {DType::int8, "|i1"},       {DType::uint8, "|u1"},   {DType::int16, "<i2"},
    {DType::uint16, "<u2"},    {DType::int32, "<i4"},      {DType::uint32, "<u4"},  {DType::int64, "<i8"},
    {DType::uint64, "<u8"},    {DType::float16, "<f2"},    {DType::float32, "<f4"}, {DType::float64, "<f8"},
    {DType::complex64, "<c8"}, {DType::complex128, "<c16"}};

template <class T>
std::vector<double> widen(const std::string& bytes) {
  std::vector<T> values(bytes.size() / sizeof(T));
  std::memcpy(values.data(), bytes.data(), bytes.size());
  return {values.begin(), values.end()};
}

double half_from_bits(int bits) {
  const int exponent = (bits >> 10) & 31;
  const int fraction = bits & 1023;
  double size = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
  if (exponent == 31) size = fraction == 0 ? INFINITY : NAN;
  return bits >> 15 != 0 ? -size : size;
}

}  // namespace

TempFolder::TempFolder() {
  std::string pattern = fs::temp_directory_path() / "kiln-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) fail("cannot make {}", pattern);
  path_ = pattern;
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path TempFolder::write(const std::string& name, std::string_view content) const {
  fs::path file = path_ / name;
  fs::create_directories(file.parent_path());
  write_file_atomically(file, content);
  return file;
}

std::vector<std::string> TempFolder::names() const {
  std::vector<std::string> found;
  for (const auto& entry : fs::directory_iterator(path_)) found.push_back(entry.path().filename());
  std::sort(found.begin(), found.end());
  return found;
}

std::vector<double> HostArray::values() const {
  switch (dtype) {
    case DType::boolean:
    case DType::uint8:
      return widen<std::uint8_t>(bytes);
    case DType::int8:
      return widen<std::int8_t>(bytes);
    case DType::int16:
      return widen<std::int16_t>(bytes);
    case DType::uint16:
      return widen<std::uint16_t>(bytes);
    case DType::int32:
      return widen<std::int32_t>(bytes);
    case DType::uint32:
      return widen<std::uint32_t>(bytes);
    case DType::int64:
      return widen<std::int64_t>(bytes);
    case DType::uint64:
      return widen<std::uint64_t>(bytes);
    case DType::float16: {
      auto halves = widen<std::uint16_t>(bytes);
      for (double& value : halves) value = half_from_bits(static_cast<int>(value));
      return halves;
    }
    case DType::float32:
      return widen<float>(bytes);
    case DType::float64:
      return widen<double>(bytes);
    default:
      fail("{} is not a real type", name_of(dtype));
  }
}

void save_npy(const fs::path& path, const HostArray& array) {
  std::string header = "{'descr': '" + npy_codes.at(array.dtype) + "', 'fortran_order': False, 'shape': (";
  for (const auto size : array.shape) header += std::to_string(size) + ",";
  header += "), }";
  header.resize(245, ' ');
  write_file_atomically(path, std::string("\x93NUMPY\x01\x00\xf6\x00", 10) + header + "\n" + array.bytes);
}

HostArray load_npy(const fs::path& path) {
  const std::string file = read_file(path);
  const std::size_t length =
      static_cast<std::uint8_t>(file.at(8)) + 256 * static_cast<std::uint8_t>(file.at(9));
  const std::string header = file.substr(10, length);
  if (header.find("False") == std::string::npos) fail("{} is not in C order", path.string());
  const auto code = std::find_if(npy_codes.begin(), npy_codes.end(), [&](const auto& entry) {
    return header.find("'" + entry.second + "'") != std::string::npos;
  });
  if (code == npy_codes.end()) fail("{} has the header {}", path.string(), header);
  HostArray array{code->first, {}, file.substr(10 + length)};
  std::istringstream sizes(header.substr(header.find('(') + 1));
  char separator = 0;
  for (std::int64_t size = 0; sizes >> size; sizes >> separator) array.shape.push_back(size);
  if (array.bytes.size() != element_count(array.shape) * size_of(array.dtype)) {
    fail("{} has the wrong length", path.string());
  }
  return array;
}

std::vector<float> noise(std::int64_t count, unsigned seed) {
  std::mt19937 generator(seed);
  std::normal_distribution<float> normal;
  std::vector<float> values(count);
  for (float& value : values) value = normal(generator);
  return values;
}

double relative_l2(std::span<const double> actual, std::span<const double> expected) {
  if (actual.size() != expected.size()) fail("{} values against {}", actual.size(), expected.size());
  double error = 0;
  double norm = 0;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    error += (actual[i] - expected[i]) * (actual[i] - expected[i]);
    norm += expected[i] * expected[i];
  }
  return error == 0 ? 0 : std::sqrt(error / norm);
}

std::optional<fs::path> test_data(const std::string& name) {
  fs::path path = fs::absolute(environment("KILN_TEST_DATA").value_or("../shared/data")) / name;
  return fs::exists(path) ? std::optional(path) : std::nullopt;
}

bool has_tiff() { return KILN_HAS_TIFF; }

std::string error_of(const std::function<void()>& action, Status status) {
  try {
    action();
  } catch (const Error& error) {
    EXPECT_EQ(error.status(), status) << error.what();
    return error.what();
  }
  ADD_FAILURE() << "no error was thrown";
  return "";
}

}  // namespace kiln::test
