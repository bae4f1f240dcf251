#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "formats/shared_file.hpp"

namespace kiln::tract {

/// An output whose size is known only at its end, written by several threads.
class GrowingFile {
 public:
  /// The first bytes are left for a header.
  GrowingFile(const formats::Destination& destination, std::int64_t header_bytes);

  [[nodiscard]] std::int64_t end() const { return end_; }
  void append(std::span<const std::byte> bytes);
  void append(std::string_view bytes) { append(std::as_bytes(std::span(bytes))); }
  /// Replaces bytes before the end.
  void put(std::int64_t offset, std::string_view bytes) const;
  /// Goes on from where an earlier run had got to. Refuses a file that has lost bytes since.
  void resume_at(std::int64_t end);
  void close();

 private:
  formats::Destination destination_;
  formats::SharedFile file_;
  std::int64_t end_;
};

}  // namespace kiln::tract
