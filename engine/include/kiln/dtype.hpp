#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace kiln {

/// Element types. Data in memory are always in the machine's byte order.
enum class DType {
  boolean,  ///< One byte, 0 or 1. Spelt "bool".
  int8,
  uint8,
  int16,
  uint16,
  int32,
  uint32,
  int64,
  uint64,
  float16,
  float32,
  float64,
  complex64,
  complex128,
};

std::size_t size_of(DType dtype);
/// NumPy's name for the type, as manifests and pipelines spell it.
std::string_view name_of(DType dtype);
std::optional<DType> parse_dtype(std::string_view name);
/// The type's name in kernel source. `kiln::Half` needs <kiln/device/half.cuh>.
std::string_view kernel_type_of(DType dtype);

bool is_floating(DType dtype);
bool is_complex(DType dtype);

}  // namespace kiln
