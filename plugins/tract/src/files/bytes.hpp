// Numbers as they lie in files.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <string>

namespace kiln::tract {

static_assert(std::endian::native == std::endian::little, "tractograms are written as they lie in memory");

template <class T>
T number_at(const char* bytes, std::endian order = std::endian::little) {
  std::array<char, sizeof(T)> raw{};
  std::memcpy(raw.data(), bytes, sizeof(T));
  if (order != std::endian::native) std::ranges::reverse(raw);
  return std::bit_cast<T>(raw);
}

/// Appends each value as a little-endian `T`.
template <class T, class... Values>
void append_as(std::string& bytes, Values... values) {
  (bytes.append(std::bit_cast<std::array<char, sizeof(T)>>(static_cast<T>(values)).data(), sizeof(T)), ...);
}

}  // namespace kiln::tract
