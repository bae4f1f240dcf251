#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/binary_file.hpp"

struct z_stream_s;

namespace kiln::tract {

/// A stretch of a file: all that follows a header, or a member of an archive.
struct FilePart {
  std::shared_ptr<const formats::BinaryFile> file;
  std::string name;  ///< For messages.
  std::int64_t offset = 0;
  std::int64_t size = 0;                           ///< Of the content.
  std::optional<std::int64_t> deflated_size = {};  ///< In the file, if it is compressed.
  std::optional<std::uint32_t> crc = {};

  static FilePart from(std::shared_ptr<const formats::BinaryFile> file, std::int64_t offset);
};

/// Reads a part from start to end through a buffer. Refuses one that ends early or fails its checksum.
class ByteStream {
 public:
  explicit ByteStream(FilePart part);

  [[nodiscard]] const std::string& name() const { return part_.name; }
  [[nodiscard]] std::int64_t remaining() const { return part_.size - taken_; }

  /// The next bytes, at least `least` of them. They stay valid until the next `peek` or `take`.
  std::string_view peek(std::size_t least) {
    if (end_ - begin_ < least) refill(least);
    return {buffer_.data() + begin_, end_ - begin_};
  }
  const char* take(std::size_t bytes) {
    const char* data = peek(bytes).data();
    begin_ += bytes;
    taken_ += static_cast<std::int64_t>(bytes);
    return data;
  }

 private:
  void refill(std::size_t least);
  void inflate_into(char* data, std::size_t bytes);

  FilePart part_;
  std::vector<char> buffer_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::int64_t taken_ = 0;
  std::uint32_t crc_ = 0;

  std::shared_ptr<z_stream_s> inflater_;
  std::vector<unsigned char> deflated_;
  std::int64_t deflated_read_ = 0;
};

}  // namespace kiln::tract
