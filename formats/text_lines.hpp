// The lines of a text file, one at a time. Every reader of text stands on this; docs/io.md lists the forms.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "formats/gzip_file.hpp"

namespace kiln::formats {

/// A VCF record of a million samples has about 30 MB.
inline constexpr std::size_t most_line_bytes = std::size_t{256} << 20;

/// Reads a plain or gzipped file in UTF-8, UTF-16 or an 8-bit encoding, with any line ends, and holds only
/// the current line. Refuses binary data and a line over `most_line_bytes`.
class TextLines {
 public:
  explicit TextLines(const std::filesystem::path& path) : file_(path) {}

  /// The next line without its end and byte order marks, and with plain spaces and minus signs. False at
  /// the end of the file.
  bool next(std::string& line);

  [[nodiscard]] const std::string& name() const { return file_.name(); }
  /// Of the line last read, from 1.
  [[nodiscard]] std::int64_t number() const { return number_; }
  /// False for a last line without an end, which is what a truncated file has.
  [[nodiscard]] bool has_line_end() const { return has_line_end_; }
  /// "file:line", to start a message with.
  [[nodiscard]] std::string place() const;

 private:
  /// False at the end of the file.
  bool refill();

  GzipReader file_;
  std::string mark_;  ///< The byte order mark of the file's encoding.
  std::string held_;  ///< The last character read, if the next one may belong to it.
  std::string piece_;
  std::string_view unread_;  ///< In `piece_`.
  std::int64_t number_ = 0;
  bool has_line_end_ = false;
};

/// Refuses a file of more than 2 GiB or 100 million lines, once inflated, without holding any of it. Returns
/// its size. For readers that keep all they read.
std::size_t check_text_size(const std::filesystem::path& path);

/// All lines of a file that passes `check_text_size`, each ended by "\n".
std::string read_text(const std::filesystem::path& path);

}  // namespace kiln::formats
