#include "files/byte_stream.hpp"

#include <zlib.h>

#include <algorithm>
#include <cstring>
#include <kiln/error.hpp>
#include <utility>

namespace kiln::tract {
namespace {

constexpr std::int64_t read_ahead_bytes = 1 << 19;

}  // namespace

FilePart FilePart::from(std::shared_ptr<const formats::BinaryFile> file, std::int64_t offset) {
  file->require(offset, 0);
  const formats::BinaryFile& whole = *file;
  return {std::move(file), whole.name(), offset, whole.size() - offset};
}

ByteStream::ByteStream(FilePart part) : part_(std::move(part)) {
  if (!part_.deflated_size) return;
  inflater_.reset(new z_stream{}, [](z_stream* stream) {
    inflateEnd(stream);
    delete stream;
  });
  if (inflateInit2(inflater_.get(), -MAX_WBITS) != Z_OK) fail("cannot decompress {}", name());
}

void ByteStream::refill(std::size_t least) {
  if (std::cmp_greater(least, remaining())) {
    refuse("{} is truncated: it ends {} bytes early", name(), least - remaining());
  }
  const std::size_t kept = end_ - begin_;
  if (kept > 0) std::memmove(buffer_.data(), buffer_.data() + begin_, kept);
  begin_ = 0;
  end_ = std::min<std::size_t>(remaining(), least + read_ahead_bytes);
  if (buffer_.size() < end_) buffer_.resize(end_);

  char* fresh = buffer_.data() + kept;
  if (inflater_) {
    inflate_into(fresh, end_ - kept);
  } else {
    part_.file->read(part_.offset + taken_ + kept, fresh, end_ - kept);
  }
  if (!part_.crc) return;
  crc_ = crc32_z(crc_, reinterpret_cast<const Bytef*>(fresh), end_ - kept);
  if (std::cmp_equal(end_, remaining()) && crc_ != part_.crc)
    refuse("{} is damaged: its checksum is wrong", name());
}

void ByteStream::inflate_into(char* data, std::size_t bytes) {
  z_stream& stream = *inflater_;
  stream.next_out = reinterpret_cast<Bytef*>(data);
  stream.avail_out = bytes;
  while (stream.avail_out > 0) {
    if (stream.avail_in == 0) {
      deflated_.resize(std::min(part_.deflated_size.value_or(0) - deflated_read_, read_ahead_bytes));
      part_.file->read(part_.offset + deflated_read_, deflated_.data(), deflated_.size());
      deflated_read_ += std::ssize(deflated_);
      stream.next_in = deflated_.data();
      stream.avail_in = deflated_.size();
    }
    const int status = inflate(&stream, Z_NO_FLUSH);
    if (status != Z_OK && (status != Z_STREAM_END || stream.avail_out > 0)) {
      refuse("{} is damaged: it cannot be decompressed", name());
    }
  }
}

}  // namespace kiln::tract
