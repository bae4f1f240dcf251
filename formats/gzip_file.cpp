#include "formats/gzip_file.hpp"

#include <zlib.h>

#include <algorithm>
#include <vector>

#include "kiln/error.hpp"
#include "kiln/parts.hpp"

namespace kiln::formats {
namespace gzip {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t buffer_bytes = std::size_t{256} << 10;
constexpr std::size_t bgzf_block_bytes = 0xff00;
constexpr std::size_t batch_bytes = 256 * bgzf_block_bytes;
constexpr std::string_view plain_header = "\x1f\x8b\x08\0\0\0\0\0\0\xff"sv;
/// The member's size follows.
constexpr std::string_view bgzf_header = "\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0"sv;
constexpr std::string_view last_block = "\x03\0"sv;

bool is_bgzf(const BinaryFile& file) {
  constexpr std::size_t extra_field = 10;
  if (file.size() < std::ssize(bgzf_header)) return false;
  const std::string start = file.read(0, bgzf_header.size());
  return start[3] == bgzf_header[3] && start.ends_with(bgzf_header.substr(extra_field));
}

std::string little_endian(std::uint64_t value, int bytes) {
  std::string text;
  for (; bytes > 0; --bytes, value >>= 8) text.push_back(static_cast<char>(value));
  return text;
}

std::uint32_t checksum_of(std::string_view content) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(content.data()), content.size());
}

/// What ends a member whose blocks are all written.
std::string trailer(std::uint32_t checksum, std::uint64_t content_bytes) {
  return std::string(last_block) + little_endian(checksum, 4) + little_endian(content_bytes, 4);
}

std::string bgzf_member(const std::string& body) {
  return std::string(bgzf_header) + little_endian(bgzf_header.size() + body.size() + 1, 2) + body;
}

/// Deflate blocks that refer to nothing before them and end on a byte, so that they can be joined.
std::string deflated(std::string_view content, int level) {
  constexpr std::size_t flush_bytes = 16;
  z_stream stream{};
  if (deflateInit2(&stream, level, Z_DEFLATED, -MAX_WBITS, 8, Z_DEFAULT_STRATEGY) != Z_OK) {
    fail("zlib cannot start to compress");
  }
  std::string blocks(deflateBound(&stream, content.size()) + flush_bytes, '\0');
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(content.data()));
  stream.avail_in = content.size();
  stream.next_out = reinterpret_cast<Bytef*>(blocks.data());
  stream.avail_out = blocks.size();
  const bool is_whole = deflate(&stream, Z_SYNC_FLUSH) == Z_OK && stream.avail_out > 0;
  blocks.resize(stream.total_out);
  deflateEnd(&stream);
  if (!is_whole) fail("zlib could not compress a block");
  return blocks;
}

}  // namespace
}  // namespace gzip

bool is_gzip(const BinaryFile& file) { return file.size() >= 2 && file.read(0, 2) == "\x1f\x8b"; }

class GzipReader::Inflater {
 public:
  explicit Inflater(const BinaryFile& file) : file_(file), input_(gzip::buffer_bytes) {
    constexpr int gzip_framing = 16;
    if (inflateInit2(&stream_, MAX_WBITS + gzip_framing) != Z_OK)
      fail("zlib cannot start on {}", file.name());
  }
  ~Inflater() { inflateEnd(&stream_); }
  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;

  std::size_t read(char* data, std::size_t bytes) {
    std::size_t done = 0;
    while (done < bytes && (in_member_ || start_member())) {
      const auto room = static_cast<uInt>(std::min<std::size_t>(bytes - done, std::size_t{1} << 30));
      stream_.next_out = reinterpret_cast<Bytef*>(data + done);
      stream_.avail_out = room;
      refill();
      const int status = inflate(&stream_, Z_NO_FLUSH);
      if (status == Z_BUF_ERROR) refuse("{} is truncated: it ends inside its compressed data", file_.name());
      if (status != Z_OK && status != Z_STREAM_END) {
        refuse("{} is damaged: {}", file_.name(), stream_.msg != nullptr ? stream_.msg : zError(status));
      }
      in_member_ = status != Z_STREAM_END;
      done += room - stream_.avail_out;
    }
    return done;
  }

 private:
  /// False if no input is left.
  bool refill() {
    if (stream_.avail_in > 0) return true;
    stream_.avail_in = std::min(file_.size() - offset_, std::ssize(input_));
    stream_.next_in = input_.data();
    file_.read(offset_, input_.data(), stream_.avail_in);
    offset_ += stream_.avail_in;
    return stream_.avail_in > 0;
  }

  bool start_member() {
    // Zeros may pad a file.
    for (; refill() && *stream_.next_in == 0; --stream_.avail_in) ++stream_.next_in;
    if (stream_.avail_in > 0) return inflateReset(&stream_) == Z_OK;
    // Only its empty last member shows that a BGZF file was not cut between two others.
    if (stream_.total_out > 0 && gzip::is_bgzf(file_)) {
      refuse("{} is truncated: it lacks the mark that ends a BGZF file", file_.name());
    }
    return false;
  }

  const BinaryFile& file_;
  std::vector<Bytef> input_;
  std::int64_t offset_ = 0;
  z_stream stream_{};
  bool in_member_ = true;
};

GzipReader::GzipReader(const std::filesystem::path& path)
    : file_(path), inflater_(is_gzip(file_) ? std::make_unique<Inflater>(file_) : nullptr) {}

GzipReader::~GzipReader() = default;

std::size_t GzipReader::read(void* data, std::size_t bytes) {
  if (inflater_) return inflater_->read(static_cast<char*>(data), bytes);
  const std::size_t count = std::min<std::size_t>(bytes, file_.size() - plain_offset_);
  file_.read(plain_offset_, data, count);
  plain_offset_ += count;
  return count;
}

std::size_t GzipReader::skip_rest() {
  std::size_t bytes = 0;
  std::string piece(gzip::buffer_bytes, '\0');
  while (const std::size_t count = read(piece.data(), piece.size())) bytes += count;
  return bytes;
}

std::string gzip_member(std::string_view content) {
  return std::string(gzip::plain_header) + gzip::deflated(content, 1) +
         gzip::trailer(gzip::checksum_of(content), content.size());
}

GzipWriter::GzipWriter(const Destination& destination, Framing framing, int level)
    : file_(destination), framing_(framing), level_(level) {
  if (framing_ == Framing::single) append(gzip::plain_header);
}

void GzipWriter::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const std::string_view taken = bytes.substr(0, gzip::batch_bytes - pending_.size());
    pending_.append(taken);
    bytes.remove_prefix(taken.size());
    if (pending_.size() == gzip::batch_bytes) compress_pending();
  }
}

std::int64_t GzipWriter::close() {
  compress_pending();
  append(framing_ == Framing::bgzf ? gzip::bgzf_member(gzip::trailer(0, 0))
                                   : gzip::trailer(checksum_, content_bytes_));
  file_.close();
  return file_bytes_;
}

void GzipWriter::compress_pending() {
  struct Block {
    std::string_view content;
    std::string bytes;
    std::uint32_t checksum;
  };
  const std::size_t block_bytes = gzip::bgzf_block_bytes * (framing_ == Framing::bgzf ? 1 : 2);
  std::vector<Block> blocks(ceil_div(pending_.size(), block_bytes));
  parallel_for(blocks.size(), [&](std::size_t i) {
    auto& [content, bytes, checksum] = blocks[i];
    content = std::string_view(pending_).substr(i * block_bytes, block_bytes);
    checksum = gzip::checksum_of(content);
    bytes = gzip::deflated(content, level_);
    if (framing_ == Framing::bgzf) bytes = gzip::bgzf_member(bytes + gzip::trailer(checksum, content.size()));
  });
  for (const Block& block : blocks) {
    append(block.bytes);
    checksum_ = crc32_combine(checksum_, block.checksum, block.content.size());
  }
  content_bytes_ += pending_.size();
  pending_.clear();
}

void GzipWriter::append(std::string_view bytes) {
  file_.write(file_bytes_, bytes.data(), bytes.size());
  file_bytes_ += std::ssize(bytes);
}

}  // namespace kiln::formats
