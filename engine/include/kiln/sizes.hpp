// Sums for `Plan::scratch_bytes`, and for tasks that may run whole or in slabs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "kiln/task.hpp"

namespace kiln {

/// The device memory that a buffer of `count` elements takes.
template <class T>
std::size_t buffer_bytes(std::int64_t count) {
  return round_up(count * std::int64_t{sizeof(T)}, Buffer::alignment);
}

template <class T>
std::size_t buffer_bytes(const std::vector<T>& values) {
  return buffer_bytes<T>(std::ssize(values));
}

/// Lays arrays side by side in one buffer. Run without a buffer, the same code adds up the bytes to declare.
class BufferLayout {
 public:
  BufferLayout() = default;
  explicit BufferLayout(const Buffer& buffer) : memory_(buffer.as<std::byte>()) {}

  /// Null without a buffer, or for no elements.
  template <class T>
  T* place(std::int64_t count) {
    void* start = memory_ != nullptr && count > 0 ? memory_ + bytes_ : nullptr;
    bytes_ += buffer_bytes<T>(count);
    return static_cast<T*>(start);
  }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  std::byte* memory_ = nullptr;
  std::size_t bytes_ = 0;
};

/// The most items in a slab, out of `size`, where `split` is -1 for a step that runs whole.
inline std::int64_t slab_capacity(int split, std::int64_t max_items, std::int64_t size) {
  return split < 0 ? size : max_items;
}

/// The items, counted from the slab's start, that no other slab holds. Only these count towards totals.
inline Range owned_items(const Context& context, const Slab& slab, std::int64_t size) {
  if (context.split() < 0) return {0, size};
  return {slab.owned.begin - slab.items.begin, slab.owned.end - slab.items.begin};
}

}  // namespace kiln
