// Folders, arrays and assertions that any test may use.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstring>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kiln/array.hpp"
#include "kiln/error.hpp"

namespace kiln::test {

/// An empty folder that is removed with its content.
class TempFolder {
 public:
  TempFolder();
  ~TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }
  /// Writes the file, and any folders on the way, and returns its path.
  std::filesystem::path write(const std::string& name, std::string_view content) const;
  /// The names in the folder, sorted.
  [[nodiscard]] std::vector<std::string> names() const;

 private:
  std::filesystem::path path_;
};

struct HostArray {
  DType dtype = DType::float32;
  Shape shape;
  std::string bytes;

  template <class T>
  static HostArray of(DType type, Shape sizes, const std::vector<T>& values) {
    return {
        type, std::move(sizes), {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)}};
  }
  /// Any real type, widened.
  [[nodiscard]] std::vector<double> values() const;
};

// C-ordered, little-endian NPY, written apart from the product's reader and writer.
void save_npy(const std::filesystem::path& path, const HostArray& array);
HostArray load_npy(const std::filesystem::path& path);

/// Seeded values from a standard normal distribution.
std::vector<float> noise(std::int64_t count, unsigned seed);
/// NaN if either holds one, so that no bound is met.
double relative_l2(std::span<const double> actual, std::span<const double> expected);

/// A file under $KILN_TEST_DATA (default ../shared/data), if it is there.
std::optional<std::filesystem::path> test_data(const std::string& name);

/// Whether this build reads TIFF files.
bool has_tiff();

/// The message of the `Error` that `action` must throw with this status.
std::string error_of(const std::function<void()>& action, Status status = Status::bad_input);

}  // namespace kiln::test
