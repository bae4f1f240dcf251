// What a task has gathered, in a form that a file or another process can take.
#pragma once

#include <cstring>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace kiln {

/// Named blocks of bytes. The same plugin reads them back, though perhaps in a later version.
class State {
 public:
  void put_bytes(std::string_view name, std::string bytes);
  /// Throws if there is no such entry.
  [[nodiscard]] const std::string& bytes(std::string_view name) const;
  /// Also throws if the entry has another size.
  [[nodiscard]] const std::string& bytes(std::string_view name, std::size_t size) const;
  [[nodiscard]] bool has(std::string_view name) const { return entries_.contains(name); }

  template <class T>
  void put(std::string_view name, const T& value) {
    put_array(name, &value, 1);
  }
  template <class T>
  void put(std::string_view name, const std::vector<T>& values) {
    put_array(name, values.data(), values.size());
  }

  template <class T>
  [[nodiscard]] T get(std::string_view name) const {
    static_cast<void>(bytes(name, sizeof(T)));
    return get_vector<T>(name).front();
  }
  template <class T>
  [[nodiscard]] std::vector<T> get_vector(std::string_view name) const {
    std::vector<T> values(bytes(name).size() / sizeof(T));
    const std::string& content = bytes(name, values.size() * sizeof(T));
    if (!values.empty()) std::memcpy(values.data(), content.data(), content.size());
    return values;
  }

  /// One block of bytes, which may itself be an entry of another state.
  [[nodiscard]] std::string pack() const;
  /// Throws on bytes that `pack` did not make.
  static State unpack(std::string_view packed);

 private:
  template <class T>
  void put_array(std::string_view name, const T* values, std::size_t count) {
    static_assert(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T>);
    const auto* first = reinterpret_cast<const char*>(values);
    put_bytes(name, std::string(first, first + count * sizeof(T)));
  }

  std::map<std::string, std::string, std::less<>> entries_;
};

}  // namespace kiln
