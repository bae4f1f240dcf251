// TRX as an uncompressed ZIP archive, so that readers can map it into memory. The points go straight to their
// place; the sizes of the streamlines wait in memory until the points have ended.
#include <zlib.h>

#include <algorithm>
#include <kiln/json.hpp>
#include <utility>

#include "files/growing_file.hpp"
#include "files/records.hpp"
#include "files/tractogram.hpp"
#include "files/zip.hpp"
#include "kiln/parts.hpp"

namespace kiln::tract {
namespace trx {
namespace {

constexpr std::int64_t piece_bytes = 1 << 19;

/// Leaves room for any header.json before them, and starts them on a page.
constexpr std::int64_t positions_start = 4096;

/// Adds the bytes to the member's size and checksum.
void extend(zip::Stored& member, std::span<const std::byte> bytes) {
  const auto size_of_piece = [&](std::int64_t i) {
    return std::min(piece_bytes, std::ssize(bytes) - i * piece_bytes);
  };
  std::vector<uLong> crcs(ceil_div(std::ssize(bytes), piece_bytes));
  parallel_for(crcs.size(), [&](std::int64_t i) {
    crcs[i] = crc32_z(0, reinterpret_cast<const Bytef*>(&bytes[i * piece_bytes]), size_of_piece(i));
  });
  for (std::size_t i = 0; i < crcs.size(); ++i)
    member.crc = crc32_combine(member.crc, crcs[i], size_of_piece(i));
  member.size += std::ssize(bytes);
}

std::string header_json(const Grid& grid, std::int64_t streamlines, std::int64_t points) {
  Value::List affine;
  for (auto row = grid.to_world.rows.begin(); row != grid.to_world.rows.end(); row += 4) {
    affine.emplace_back(Value::List(row, row + 4));
  }
  return to_compact_json(Value::Map{{"DIMENSIONS", Value::list_of(grid.shape)},
                                    {"VOXEL_TO_RASMM", affine},
                                    {"NB_VERTICES", points},
                                    {"NB_STREAMLINES", streamlines}});
}

/// Each streamline's number of points, in a byte or two: seven bits a byte, and the eighth where more follow.
struct Sizes {
  std::string packed;

  void append(std::int64_t size) {
    for (; size >= 0x80; size >>= 7) packed += static_cast<char>(size | 0x80);
    packed += static_cast<char>(size);
  }

  /// Calls `take` with the offsets, from 0 to the number of points, a piece at a time.
  template <class Take>
  void for_offsets(Take take) const {
    std::vector<std::int64_t> offsets = {0};
    std::int64_t offset = 0;
    int shift = 0;
    for (const unsigned char byte : packed) {
      offset += std::int64_t{byte & 0x7f} << shift;
      shift = byte < 0x80 ? 0 : shift + 7;
      if (shift == 0) offsets.push_back(offset);
      if (std::ssize(offsets) == piece_bytes) take(std::exchange(offsets, {}));
    }
    take(offsets);
  }
};

class Writer : public TractogramWriter {
 public:
  Writer(const formats::Destination& destination, const Grid& grid)
      : grid_(grid), file_(destination, positions_start) {}

  void append(const RaggedView& streamlines) override {
    for (std::int64_t i = 0; i < streamlines.lists; ++i)
      sizes_.append(streamlines.offsets[i + 1] - streamlines.offsets[i]);
    append_to(positions_, std::as_bytes(std::span(streamlines.as<float>(), 3 * streamlines.rows)));
    count_ += streamlines.lists;
  }

  [[nodiscard]] State save() const override {
    State state;
    state.put("records", count_);
    state.put("position_bytes", positions_.size);
    state.put("position_crc", positions_.crc);
    state.put_bytes("sizes", sizes_.packed);
    return state;
  }

  void restore(const State& state) override {
    count_ = state.get<std::int64_t>("records");
    positions_.size = state.get<std::int64_t>("position_bytes");
    positions_.crc = state.get<std::uint32_t>("position_crc");
    sizes_.packed = state.bytes("sizes");
    file_.resume_at(positions_start + positions_.size);
  }

  void close() override {
    positions_.header_offset = positions_start - std::ssize(zip::local_header(positions_));
    file_.put(positions_.header_offset, zip::local_header(positions_));

    zip::Stored header{"header.json"};
    std::string json = header_json(grid_, count_, positions_.size / point_bytes);
    json.resize(positions_.header_offset - std::ssize(zip::local_header(header)), ' ');
    extend(header, std::as_bytes(std::span(json)));
    file_.put(0, zip::local_header(header) + json);

    constexpr std::int64_t offset_bytes = sizeof(std::int64_t);
    zip::Stored offsets{.name = "offsets.uint64", .header_offset = file_.end()};
    file_.append(zip::local_header({offsets.name, (count_ + 1) * offset_bytes}));
    sizes_.for_offsets(
        [&](const std::vector<std::int64_t>& piece) { append_to(offsets, std::as_bytes(std::span(piece))); });
    file_.put(offsets.header_offset, zip::local_header(offsets));

    file_.append(zip::directory({header, positions_, offsets}, file_.end()));
    file_.close();
  }

 private:
  void append_to(zip::Stored& member, std::span<const std::byte> bytes) {
    extend(member, bytes);
    file_.append(bytes);
  }

  Grid grid_;
  GrowingFile file_;
  zip::Stored positions_{"positions.3.float32"};
  Sizes sizes_;
  std::int64_t count_ = 0;
};

}  // namespace
}  // namespace trx

std::unique_ptr<TractogramWriter> create_trx(const formats::Destination& destination, const Grid& grid) {
  return std::make_unique<trx::Writer>(destination, grid);
}

}  // namespace kiln::tract
