// Compressed formats are encoded from start to end, but slabs come in any order and from several writers. So
// the elements are first put together as a draft, in the output itself, behind the room that the result
// needs. The last writer encodes the draft and cuts it off. No second file is left behind by a run that is
// killed.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "formats/array_writer.hpp"

namespace kiln::formats {

struct Draft {
  std::int64_t offset = 0;  ///< The result is never longer than this.
  /// Opens the writer of the draft, which makes the file longer than `offset`.
  std::function<std::unique_ptr<ArrayWriter>(const Destination&, Opening)> open;
  /// Reads the draft in `file`, writes the result at the start of the destination, and returns its length.
  std::function<std::int64_t(const BinaryFile& file, const Destination&)> encode;
};

WritePlan plan_with_draft(const std::filesystem::path& path, std::vector<int> stream_axes, Draft draft);

}  // namespace kiln::formats
