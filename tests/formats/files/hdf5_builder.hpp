#pragma once

#include <hdf5.h>

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "support/fixtures.hpp"

namespace kiln::test {

struct Hdf5Storage {
  Shape chunk = {};
  bool gzip = false;
  bool big_endian = false;
  std::function<void(hid_t)> adjust = {};  ///< Gets the dataset's creation properties.
};

/// Writes an HDF5 file apart from the product's writer, and makes the groups on every path. The file is
/// complete once the builder is destroyed.
class Hdf5Builder {
 public:
  explicit Hdf5Builder(const std::filesystem::path& path, hsize_t user_block = 0);
  ~Hdf5Builder();
  Hdf5Builder(const Hdf5Builder&) = delete;
  Hdf5Builder& operator=(const Hdf5Builder&) = delete;

  /// uint16, int32, float32 or float64. Only as much of the first axis is written as there are bytes for.
  Hdf5Builder& array(const std::string& path, const HostArray& array, const Hdf5Storage& storage = {});
  Hdf5Builder& numbers(const std::string& path, const std::vector<double>& values);
  Hdf5Builder& text(const std::string& path, const std::string& text);
  Hdf5Builder& attribute(const std::string& path, const std::string& name, const std::string& text);
  Hdf5Builder& soft_link(const std::string& path, const std::string& target);
  Hdf5Builder& external_link(const std::string& path, const std::string& file, const std::string& target);
  /// A virtual uint16 dataset that joins /data of each file, of shape `part`, along the first axis.
  Hdf5Builder& joined(const std::string& path, const std::vector<std::string>& files, const Shape& part);
  /// Likewise for as many files as there are that `pattern` names, with their number for "%b".
  Hdf5Builder& series(const std::string& path, const std::string& pattern, const Shape& part);

 private:
  hid_t keep(hid_t id);
  hid_t space(const Shape& shape);
  hid_t text_type(const std::string& text);

  std::vector<hid_t> ids_;
  hid_t file_;
  hid_t links_;
};

}  // namespace kiln::test
