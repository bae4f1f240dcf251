// TRX as an uncompressed ZIP archive, so that readers can map it into memory. The points go straight to their
// place; the offsets wait in a nameless file until the points have ended.
#include <zlib.h>

#include <algorithm>
#include <kiln/json.hpp>

#include "files/records.hpp"
#include "files/tractogram.hpp"
#include "files/zip.hpp"
#include "kiln/parts.hpp"

namespace kiln::tract {
namespace trx {
namespace {

constexpr std::int64_t piece_bytes = 1 << 20;

/// Leaves room for any header.json before them, and starts them on a page.
constexpr std::int64_t positions_start = 4096;

/// Writes at the end of `member`, whose content starts at `start`.
void extend(zip::Stored& member, const formats::BinaryFile& file, std::int64_t start, const void* data,
            std::int64_t bytes) {
  const auto size_of_piece = [&](std::int64_t i) { return std::min(piece_bytes, bytes - i * piece_bytes); };
  std::vector<uLong> crcs(ceil_div(bytes, piece_bytes));
  parallel_for(crcs.size(), [&](std::int64_t i) {
    const Bytef* piece = static_cast<const Bytef*>(data) + i * piece_bytes;
    crcs[i] = crc32_z(0, piece, size_of_piece(i));
    file.write(start + member.size + i * piece_bytes, piece, size_of_piece(i));
  });
  for (std::size_t i = 0; i < crcs.size(); ++i)
    member.crc = crc32_combine(member.crc, crcs[i], size_of_piece(i));
  member.size += bytes;
}

std::string header_json(const Grid& grid, std::int64_t streamlines, std::int64_t points) {
  Value::List affine;
  for (auto row = grid.to_world.rows.begin(); row != grid.to_world.rows.end(); row += 4) {
    affine.emplace_back(Value::List(row, row + 4));
  }
  return to_compact_json(Value::Map{{"DIMENSIONS", Value::List(grid.shape.begin(), grid.shape.end())},
                                    {"VOXEL_TO_RASMM", affine},
                                    {"NB_VERTICES", points},
                                    {"NB_STREAMLINES", streamlines}});
}

class Writer : public TractogramWriter {
 public:
  Writer(const formats::Destination& destination, const Grid& grid)
      : grid_(grid), spool_(destination), file_(vacated(destination)) {
    const std::int64_t first = 0;
    extend(offsets_, spool_, 0, &first, sizeof(first));
  }

  void append(const RaggedView& streamlines) override {
    if (streamlines.lists == 0) return;
    std::vector<std::int64_t> ends(streamlines.offsets + 1, streamlines.offsets + 1 + streamlines.lists);
    for (std::int64_t& end : ends) end += positions_.size / point_bytes;
    extend(offsets_, spool_, 0, ends.data(), std::ssize(ends) * std::int64_t{sizeof(std::int64_t)});
    extend(positions_, file_, positions_start, streamlines.data, streamlines.rows * point_bytes);
    count_ += streamlines.lists;
  }

  void close() override {
    positions_.header_offset = positions_start - std::ssize(zip::local_header(positions_));
    put(positions_.header_offset, zip::local_header(positions_));

    zip::Stored header{"header.json"};
    const std::int64_t json_start = std::ssize(zip::local_header(header));
    std::string json = header_json(grid_, count_, positions_.size / point_bytes);
    json.resize(positions_.header_offset - json_start, ' ');
    extend(header, file_, json_start, json.data(), std::ssize(json));
    put(0, zip::local_header(header));

    offsets_.header_offset = positions_start + positions_.size;
    std::int64_t end = put(offsets_.header_offset, zip::local_header(offsets_));
    for (std::int64_t done = 0; done < offsets_.size; done += piece_bytes) {
      std::string piece(std::min(piece_bytes, offsets_.size - done), '\0');
      spool_.read(done, piece.data(), piece.size());
      end = put(end, piece);
    }
    put(end, zip::directory({header, positions_, offsets_}, end));
    file_.close();
  }

 private:
  /// The spool gives up its name, and so goes with the process however that ends.
  static formats::Destination vacated(const formats::Destination& destination) {
    std::filesystem::remove(destination.staged);
    return destination;
  }

  std::int64_t put(std::int64_t offset, const std::string& bytes) {
    file_.write(offset, bytes.data(), bytes.size());
    return offset + std::ssize(bytes);
  }

  Grid grid_;
  formats::BinaryFile spool_;
  formats::BinaryFile file_;
  zip::Stored positions_{"positions.3.float32"};
  zip::Stored offsets_{"offsets.uint64"};
  std::int64_t count_ = 0;
};

}  // namespace
}  // namespace trx

std::unique_ptr<TractogramWriter> create_trx(const formats::Destination& destination, const Grid& grid) {
  return std::make_unique<trx::Writer>(destination, grid);
}

}  // namespace kiln::tract
