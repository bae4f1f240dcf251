// What allocations take on the device, for `Plan::scratch_bytes`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <kiln/array.hpp>
#include <vector>

namespace kiln::tract {

template <class T>
std::size_t allocated_bytes(std::int64_t count) {
  return round_up(count * std::int64_t{sizeof(T)}, 512);
}

template <class T>
std::size_t allocated_bytes(const std::vector<T>& values) {
  return allocated_bytes<T>(std::ssize(values));
}

}  // namespace kiln::tract
