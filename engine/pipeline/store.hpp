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
  /// In this memory, which may be a device's: then only `view` is of use.
  Store(const ArraySpec& spec, Buffer memory);
  Store(const ArraySpec& spec, std::unique_ptr<ScratchFile> file);

  /// Several threads may write different slabs at once.
  void write(const ArrayView& slab);
  void read(const ArrayView& slab) const;
  /// All of an array that is in memory.
  [[nodiscard]] const ArrayView& view() const { return whole_; }
  /// See `ScratchFile::flush`.
  void flush();

 private:
  ArrayView whole_;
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
