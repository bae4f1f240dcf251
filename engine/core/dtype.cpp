#include "kiln/dtype.hpp"

#include <array>

namespace kiln {
namespace {

struct Traits {
  DType dtype;
  std::string_view name;
  std::size_t size;
  std::string_view kernel_type;
};

// In the order of the enumeration.
constexpr std::array<Traits, 14> all_traits = {{
    {DType::boolean, "bool", 1, "bool"},
    {DType::int8, "int8", 1, "int8_t"},
    {DType::uint8, "uint8", 1, "uint8_t"},
    {DType::int16, "int16", 2, "int16_t"},
    {DType::uint16, "uint16", 2, "uint16_t"},
    {DType::int32, "int32", 4, "int32_t"},
    {DType::uint32, "uint32", 4, "uint32_t"},
    {DType::int64, "int64", 8, "int64_t"},
    {DType::uint64, "uint64", 8, "uint64_t"},
    {DType::float16, "float16", 2, "kiln::Half"},
    {DType::float32, "float32", 4, "float"},
    {DType::float64, "float64", 8, "double"},
    {DType::complex64, "complex64", 8, "float2"},
    {DType::complex128, "complex128", 16, "double2"},
}};

const Traits& traits(DType dtype) { return all_traits.at(static_cast<std::size_t>(dtype)); }

}  // namespace

std::size_t size_of(DType dtype) { return traits(dtype).size; }
std::string_view name_of(DType dtype) { return traits(dtype).name; }
std::string_view kernel_type_of(DType dtype) { return traits(dtype).kernel_type; }

std::optional<DType> parse_dtype(std::string_view name) {
  for (const Traits& entry : all_traits) {
    if (entry.name == name) return entry.dtype;
  }
  return std::nullopt;
}

bool is_floating(DType dtype) {
  return dtype == DType::float16 || dtype == DType::float32 || dtype == DType::float64;
}
bool is_complex(DType dtype) { return dtype == DType::complex64 || dtype == DType::complex128; }

}  // namespace kiln
