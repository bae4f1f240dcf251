#include "call/staging.hpp"

#include <algorithm>
#include <cstring>

#include "kiln/parts.hpp"

namespace kiln {
namespace {

constexpr std::size_t chunk_bytes = std::size_t{32} << 20;
constexpr std::size_t bytes_per_thread = std::size_t{4} << 20;
constexpr std::size_t least_staged_bytes = 4 * bytes_per_thread;

void copy_on_threads(std::byte* to, const std::byte* from, std::size_t bytes) {
  parallel_for((bytes + bytes_per_thread - 1) / bytes_per_thread, [&](std::size_t piece) {
    const std::size_t at = piece * bytes_per_thread;
    std::memcpy(to + at, from + at, std::min(bytes_per_thread, bytes - at));
  });
}

}  // namespace

std::byte* Staging::room_for_chunk_at(std::size_t offset) {
  if (pinned_.data() == nullptr) pinned_ = device_.allocate_pinned(2 * chunk_bytes);
  return pinned_.as<std::byte>() + offset % (2 * chunk_bytes);
}

void Staging::upload(Stream& stream, void* device, const void* host, std::size_t bytes) {
  if (bytes < least_staged_bytes) return stream.upload(device, host, bytes);
  const std::lock_guard lock(mutex_);
  for (std::size_t at = 0; at < bytes; at += chunk_bytes) {
    const std::size_t size = std::min(chunk_bytes, bytes - at);
    copy_on_threads(room_for_chunk_at(at), static_cast<const std::byte*>(host) + at, size);
    stream.synchronize();
    stream.upload(static_cast<std::byte*>(device) + at, room_for_chunk_at(at), size);
  }
  stream.synchronize();
}

void Staging::download(Stream& stream, void* host, const void* device, std::size_t bytes) {
  if (bytes < least_staged_bytes) {
    stream.download(host, device, bytes);
    return stream.synchronize();
  }
  stream.synchronize();  // Other threads need not wait for this one's kernels.
  const std::lock_guard lock(mutex_);
  const auto size_at = [&](std::size_t at) { return std::min(chunk_bytes, bytes - at); };
  const auto fetch = [&](std::size_t at) {
    stream.download(room_for_chunk_at(at), static_cast<const std::byte*>(device) + at, size_at(at));
  };
  fetch(0);
  for (std::size_t at = 0; at < bytes; at += chunk_bytes) {
    stream.synchronize();
    if (at + chunk_bytes < bytes) fetch(at + chunk_bytes);
    copy_on_threads(static_cast<std::byte*>(host) + at, room_for_chunk_at(at), size_at(at));
  }
}

void Staging::release() {
  const std::lock_guard lock(mutex_);
  pinned_ = {};
}

}  // namespace kiln
