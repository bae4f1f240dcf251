#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>

#include "kiln/array.hpp"

namespace kiln {

/// An array that waits for a later pass. Slabs may be written along one axis and read along another.
class Store {
 public:
  /// In host memory.
  explicit Store(const ArraySpec& spec);
  /// In a nameless file in `folder`, which no ending of the process can leave behind.
  Store(const ArraySpec& spec, const std::filesystem::path& folder);
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  ~Store();

  void write(const ArrayView& slab);
  void read(const ArrayView& slab) const;

 private:
  Shape shape_;
  std::unique_ptr<std::byte[]> memory_;
  std::filesystem::path folder_;
  int file_ = -1;
};

}  // namespace kiln
