#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "kiln/dtype.hpp"

namespace kiln {

/// A parameter, a macro's value, an attribute or a reported result: JSON's kinds, with integers kept apart.
class Value {
 public:
  using List = std::vector<Value>;
  using Map = std::vector<std::pair<std::string, Value>>;  ///< In the order written.

  Value() = default;
  Value(bool value) : data_(value) {}
  template <std::integral T>
  Value(T value) : data_(static_cast<std::int64_t>(value)) {}
  Value(double value) : data_(value) {}
  Value(const char* value) : data_(std::string(value)) {}
  Value(std::string value) : data_(std::move(value)) {}
  Value(std::string_view value) : data_(std::string(value)) {}
  Value(List value) : data_(std::move(value)) {}
  Value(Map value) : data_(std::move(value)) {}

  /// From a container of anything that a value can be made of.
  template <class Items>
  static Value list_of(const Items& items) {
    return List(items.begin(), items.end());
  }

  [[nodiscard]] bool is_null() const { return std::holds_alternative<std::monostate>(data_); }
  [[nodiscard]] bool is_bool() const { return std::holds_alternative<bool>(data_); }
  [[nodiscard]] bool is_int() const { return std::holds_alternative<std::int64_t>(data_); }
  [[nodiscard]] bool is_number() const { return is_int() || std::holds_alternative<double>(data_); }
  [[nodiscard]] bool is_string() const { return std::holds_alternative<std::string>(data_); }
  [[nodiscard]] bool is_list() const { return std::holds_alternative<List>(data_); }
  [[nodiscard]] bool is_map() const { return std::holds_alternative<Map>(data_); }

  // Each throws if the value is of another kind; an integer also serves as a number.
  [[nodiscard]] bool as_bool() const;
  [[nodiscard]] std::int64_t as_int() const;
  [[nodiscard]] double as_number() const;
  [[nodiscard]] const std::string& as_string() const;
  [[nodiscard]] const List& as_list() const;
  [[nodiscard]] const Map& as_map() const;

  /// As any arithmetic type, `DType`, string or path, or a `std::optional`, `std::vector` or `std::array` of
  /// them. Null gives an empty optional or vector, and any other single value a vector of one. Throws if the
  /// value is of another kind or length, or does not fit.
  template <class T>
  [[nodiscard]] T as() const {
    return convert(std::type_identity<T>());
  }
  /// The same, but `otherwise` for null.
  template <class T>
  [[nodiscard]] T value_or(T otherwise) const {
    return is_null() ? std::move(otherwise) : as<T>();
  }

  /// For messages: YAML's flow style, with strings bare.
  [[nodiscard]] std::string to_string() const;

  bool operator==(const Value& other) const;

 private:
  [[noreturn]] void fail_as(std::string_view kind) const;
  [[nodiscard]] DType convert(std::type_identity<DType> /*type*/) const;

  template <class T>
  [[nodiscard]] T convert(std::type_identity<T> /*type*/) const {
    if constexpr (std::is_same_v<T, Value>) {
      return *this;
    } else if constexpr (std::is_same_v<T, bool>) {
      return as_bool();
    } else if constexpr (std::is_integral_v<T>) {
      if (!std::in_range<T>(as_int())) fail_as("an integer within the range of its type");
      return static_cast<T>(as_int());
    } else if constexpr (std::is_floating_point_v<T>) {
      return static_cast<T>(as_number());
    } else {
      return T(as_string());
    }
  }
  template <class T>
  [[nodiscard]] std::optional<T> convert(std::type_identity<std::optional<T>> /*type*/) const {
    if (is_null()) return std::nullopt;
    return as<T>();
  }
  template <class T>
  [[nodiscard]] std::vector<T> convert(std::type_identity<std::vector<T>> /*type*/) const {
    std::vector<T> items;
    if (is_list()) {
      for (const Value& item : as_list()) items.push_back(item.as<T>());
    } else if (!is_null()) {
      items.push_back(as<T>());
    }
    return items;
  }
  template <class T, std::size_t Size>
  [[nodiscard]] std::array<T, Size> convert(std::type_identity<std::array<T, Size>> /*type*/) const {
    if (as_list().size() != Size) fail_as("a list of " + std::to_string(Size));
    std::array<T, Size> items{};
    for (std::size_t i = 0; i < Size; ++i) items[i] = as_list()[i].as<T>();
    return items;
  }

  std::variant<std::monostate, bool, std::int64_t, double, std::string, List, Map> data_;
};

/// The entry called `name`, or null.
const Value* find(const Value::Map& map, std::string_view name);
/// The entry called `name` of a map. Throws if there is none.
const Value& member(const Value& map, std::string_view name);
/// Replaces the entry called `name`, or appends it.
void set(Value::Map& map, std::string_view name, Value value);

}  // namespace kiln
