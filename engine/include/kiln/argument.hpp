#pragma once

#include <array>
#include <cstddef>
#include <cstring>
#include <optional>
#include <string_view>
#include <type_traits>

#include "kiln/array.hpp"
#include "kiln/resources.hpp"

namespace kiln {

/// One kernel argument, by value. Its kind and size are checked against the kernel's parameter at launch.
class Argument {
 public:
  enum class Kind { pointer, integer, real, record };
  static constexpr std::size_t max_size = 128;

  // NOLINTBEGIN(bugprone-sizeof-expression): where T is a pointer, the pointer is what is passed.
  template <class T>
  requires std::is_trivially_copyable_v<T> Argument(const T& value)
      : kind_(kind_of<T>()), is_unsigned_(std::is_unsigned_v<T>), size_(sizeof(T)) {
    static_assert(sizeof(T) <= max_size, "pass larger records through a buffer");
    std::memcpy(bytes_.data(), &value, sizeof(T));
  }
  // NOLINTEND(bugprone-sizeof-expression)
  Argument(const Buffer& buffer) : Argument(buffer.data()) {}
  Argument(const Texture& texture) : Argument(texture.handle()) {}

  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] bool is_unsigned() const { return is_unsigned_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] const void* data() const { return bytes_.data(); }

 private:
  template <class T>
  static constexpr Kind kind_of() {
    if (std::is_pointer_v<T> || std::is_null_pointer_v<T>) return Kind::pointer;
    if (std::is_integral_v<T> || std::is_enum_v<T>) return Kind::integer;
    return std::is_floating_point_v<T> ? Kind::real : Kind::record;
  }

  alignas(16) std::array<std::byte, max_size> bytes_{};
  Kind kind_;
  bool is_unsigned_;
  std::size_t size_;
};

struct NamedArgument {
  std::string_view name;
  Argument value;
  /// For an array: what `size`, `rank` and `shape` see in the manifest's expressions.
  std::optional<Shape> shape = {};

  static NamedArgument of(std::string_view name, const ArrayView& array) {
    return {name, array.data, array.shape};
  }
};

}  // namespace kiln
