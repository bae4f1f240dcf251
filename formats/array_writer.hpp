#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <vector>

#include "formats/shared_file.hpp"
#include "kiln/array.hpp"

namespace kiln::formats {

/// Takes an array whole, or in slabs along one of its plan's stream axes. Slabs may come in any order, twice,
/// or through other writers of the same output; the bytes are the same in the end.
class ArrayWriter {
 public:
  virtual ~ArrayWriter() = default;
  virtual void write(const ArrayView& part) = 0;
  /// Hands over all that was written, so that the writer may be dropped and another may `close`.
  virtual void flush() = 0;
  /// The output is complete only once this has returned, for one of its writers.
  virtual void close() = 0;
};

/// A way to write an array that has been found to suit its format. Making one writes nothing.
struct WritePlan {
  std::vector<int> stream_axes;  ///< The best first.
  /// Opens the file or folder at `staged`. Messages name the path that the plan was made for.
  std::function<std::unique_ptr<ArrayWriter>(const std::filesystem::path& staged, Opening)> open;

  [[nodiscard]] std::unique_ptr<ArrayWriter> create(const std::filesystem::path& staged) const {
    return open(staged, Opening::create);
  }
};

}  // namespace kiln::formats
