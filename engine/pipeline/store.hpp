// Arrays that wait for a later pass.
#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>

#include "kiln/array.hpp"
#include "pipeline/ragged_buffer.hpp"
#include "pipeline/scratch_file.hpp"

namespace kiln {

/// Slabs may be written along one axis and read along another.
class Store {
 public:
  /// In host memory.
  explicit Store(const ArraySpec& spec);
  Store(const ArraySpec& spec, std::unique_ptr<ScratchFile> file);

  /// Several threads may write different slabs at once.
  void write(const ArrayView& slab);
  void read(const ArrayView& slab) const;
  /// See `ScratchFile::flush`.
  void flush();

 private:
  Shape shape_;
  Buffer memory_;
  std::unique_ptr<ScratchFile> file_;
};

/// Lists in scratch files. They are read back spread evenly over the items that yielded them.
class RaggedStore {
 public:
  RaggedStore(const ArraySpec& spec, const std::filesystem::path& folder);

  void append(const RaggedView& lists);
  /// Ends the writing: the lists came from the items before `end`.
  void close(std::int64_t end) { end_ = end; }
  [[nodiscard]] std::int64_t end() const { return end_; }
  void read(Range items, RaggedBuffer& to) const;

 private:
  std::size_t row_bytes_;
  ScratchFile data_;
  ScratchFile offsets_;
  std::int64_t lists_ = 0;
  std::int64_t rows_ = 0;
  std::int64_t end_ = 0;
};

}  // namespace kiln
