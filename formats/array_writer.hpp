#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <vector>

#include "kiln/array.hpp"

namespace kiln::formats {

/// Takes an array whole, or in consecutive slabs along one of its plan's stream axes.
class ArrayWriter {
 public:
  virtual ~ArrayWriter() = default;
  virtual void write(const ArrayView& part) = 0;
  /// The output is complete only once this has returned.
  virtual void close() = 0;
};

/// A way to write an array that has been found to suit its format. Making one writes nothing.
struct WritePlan {
  std::vector<int> stream_axes;  ///< The best first.
  /// Creates the file or folder at `staged`. Messages name the path that the plan was made for.
  std::function<std::unique_ptr<ArrayWriter>(const std::filesystem::path& staged)> create;
};

}  // namespace kiln::formats
