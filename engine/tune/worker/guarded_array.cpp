#include "tune/worker/guarded_array.hpp"

#include <algorithm>

namespace kiln::tune {

GuardedArray::GuardedArray(Device& device, Stream& stream, Memory memory, std::size_t capacity,
                           std::uint8_t guard)
    : stream_(stream), guard_(guard), device_(device.allocate(capacity + 2 * band_bytes)) {
  if (memory == Memory::host && device.target().is_cuda()) host_ = device.allocate_pinned(device_.bytes());
}

void* GuardedArray::hand_out(std::size_t bytes) {
  bytes_ = bytes;
  stream_.fill(device_.data(), guard_, band_bytes);
  stream_.fill(device_.as<std::byte>() + band_bytes + bytes, guard_, band_bytes);
  if (host_.data() == nullptr) return on_device();
  stream_.download(host_.data(), device_.data(), bytes + 2 * band_bytes);
  stream_.synchronize();
  return host_.as<std::byte>() + band_bytes;
}

bool GuardedArray::take_back() {
  if (host_.data() != nullptr) stream_.upload(device_.data(), host_.data(), bytes_ + 2 * band_bytes);
  return !stray_byte();
}

std::optional<std::int64_t> GuardedArray::stray_byte() {
  std::vector<std::uint8_t> bands(2 * band_bytes);
  stream_.download(bands.data(), device_.data(), band_bytes);
  stream_.download(&bands[band_bytes], device_.as<std::byte>() + band_bytes + bytes_, band_bytes);
  stream_.synchronize();
  if (std::ranges::count(bands, guard_) == std::ssize(bands)) return std::nullopt;
  const auto stray = std::ranges::find_if(bands, [&](std::uint8_t byte) { return byte != guard_; });
  const std::int64_t past_the_end = stray - (bands.begin() + band_bytes);
  return past_the_end < 0 ? past_the_end : past_the_end + static_cast<std::int64_t>(bytes_);
}

}  // namespace kiln::tune
