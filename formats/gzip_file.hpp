// Files that are read or written from start to end, through gzip.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "formats/binary_file.hpp"

namespace kiln::formats {

/// Whether the file starts as gzip does, whatever its name.
bool is_gzip(const BinaryFile& file);

/// The content of a plain file, or of a gzip file of any number of members, such as BGZF. A truncated or
/// damaged file is refused when reading gets there, so only a reader that reaches the end has checked it all.
class GzipReader {
 public:
  explicit GzipReader(const std::filesystem::path& path);
  ~GzipReader();

  [[nodiscard]] const std::string& name() const { return file_.name(); }
  /// Returns how many bytes it read, which is fewer than asked for only at the end.
  std::size_t read(void* data, std::size_t bytes);
  /// Reads to the end, and so checks the file. Returns how many bytes were left.
  std::size_t skip_rest();

 private:
  class Inflater;

  BinaryFile file_;
  std::unique_ptr<Inflater> inflater_;  ///< Null for a plain file.
  std::int64_t plain_offset_ = 0;
};

/// A whole gzip file of less than 4 GiB. Such members may follow one another in a file.
std::string gzip_member(std::string_view content);

/// Compresses on several threads. The bytes do not depend on their number, nor on how the content is cut up.
class GzipWriter {
 public:
  enum class Framing {
    single,  ///< One member, which every reader takes.
    bgzf,    ///< Small members that htslib can index.
  };

  /// `level` runs from 1, the fastest, to 9.
  explicit GzipWriter(const Destination& destination, Framing framing = Framing::single, int level = 1);

  void write(std::string_view bytes);
  /// The file is complete only once this has returned its length.
  std::int64_t close();

 private:
  void compress_pending();
  void append(std::string_view bytes);

  BinaryFile file_;
  Framing framing_;
  int level_;
  std::string pending_;
  std::int64_t file_bytes_ = 0;
  std::uint64_t content_bytes_ = 0;
  std::uint32_t checksum_ = 0;
};

}  // namespace kiln::formats
