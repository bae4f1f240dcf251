// An output whose size is known beforehand, and which several threads, processes or hosts fill.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "formats/binary_file.hpp"

namespace kiln::formats {

enum class Opening {
  create,
  join,  ///< Another writer has created the output. All that it holds is kept.
};

/// Bytes, and their place in a file.
struct Extent {
  std::int64_t offset = 0;
  std::span<const std::byte> bytes;
};

class SharedFile {
 public:
  /// The file has at least `size` bytes from now on. They take up room only once they are written.
  SharedFile(const Destination& destination, std::int64_t size, Opening opening);

  /// Takes extents in rising order, and writes them on several threads. It changes no other byte, so other
  /// writers may be at work right beside these.
  void write(std::span<const Extent> extents) const;
  /// For the only writer of a file whose size is not known beforehand: cuts it short, or adds a hole.
  void resize(std::int64_t size) { file_.resize(size_ = size); }
  /// Reports any error that the file system has kept back, and lets other hosts see what was written.
  void flush() const;
  void close() { file_.close(); }

 private:
  bool is_in_memory_;
  BinaryFile file_;
  std::int64_t size_;
};

/// Fails unless an output that is to be joined is there.
void require_staged(const Destination& destination);

}  // namespace kiln::formats
