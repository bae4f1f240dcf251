#include "formats/hdf5/types.hpp"

#include <cstdint>
#include <set>
#include <string>

#include "kiln/text.hpp"

namespace kiln::formats::hdf5 {
namespace {

std::string member_name(hid_t type, unsigned index) {
  char* text = H5Tget_member_name(type, index);
  std::string name = text != nullptr ? text : "";
  H5free_memory(text);
  return name;
}

bool is_complex_pair(hid_t type) {
  const auto is_part = [&](unsigned index, const std::set<std::string>& names) {
    return H5Tget_member_class(type, index) == H5T_FLOAT &&
           names.contains(to_lower(member_name(type, index)));
  };
  return H5Tget_nmembers(type) == 2 && is_part(0, {"r", "re", "real"}) &&
         is_part(1, {"i", "im", "imag", "imaginary"});
}

DType integer_dtype(hid_t type) {
  const std::size_t size = H5Tget_size(type);
  const bool is_signed = H5Tget_sign(type) == H5T_SGN_2;
  if (size == 1) return is_signed ? DType::int8 : DType::uint8;
  if (size == 2) return is_signed ? DType::int16 : DType::uint16;
  if (size <= 4) return is_signed ? DType::int32 : DType::uint32;
  return is_signed ? DType::int64 : DType::uint64;
}

Handle boolean_type() {
  Handle type(H5Tenum_create(H5T_NATIVE_INT8));
  for (const std::int8_t value : {0, 1}) H5Tenum_insert(*type, value == 0 ? "FALSE" : "TRUE", &value);
  return type;
}

Handle half_type() {
  Handle type(H5Tcopy(H5T_NATIVE_FLOAT));
  H5Tset_fields(*type, 15, 10, 5, 0, 10);
  H5Tset_size(*type, 2);
  H5Tset_ebias(*type, 15);
  return type;
}

Handle complex_type(hid_t part, hid_t stored) {
  const std::size_t size = H5Tget_size(part);
  Handle type(H5Tcreate(H5T_COMPOUND, 2 * size));
  H5Tinsert(*type, stored < 0 ? "r" : member_name(stored, 0).c_str(), 0, part);
  H5Tinsert(*type, stored < 0 ? "i" : member_name(stored, 1).c_str(), size, part);
  return type;
}

}  // namespace

std::optional<DType> dtype_of(hid_t stored) {
  const std::size_t size = H5Tget_size(stored);
  switch (H5Tget_class(stored)) {
    case H5T_INTEGER:
      return size <= 8 ? std::optional(integer_dtype(stored)) : std::nullopt;
    case H5T_FLOAT:
      // Other types of two bytes, such as bfloat16, have a wider range than halves.
      if (size == 2 && H5Tget_ebias(stored) == 15) return DType::float16;
      return size <= 4 ? DType::float32 : DType::float64;
    case H5T_ENUM:
      return H5Tequal(stored, *boolean_type()) > 0 ? DType::boolean
                                                   : integer_dtype(*Handle(H5Tget_super(stored)));
    case H5T_COMPOUND:
      if (!is_complex_pair(stored)) return std::nullopt;
      return size <= 8 ? DType::complex64 : DType::complex128;
    default:
      return std::nullopt;
  }
}

Handle memory_type(DType dtype, hid_t stored) {
  // clang-format off
  switch (dtype) {
    case DType::boolean: return boolean_type();
    case DType::int8: return Handle(H5Tcopy(H5T_NATIVE_INT8));
    case DType::uint8: return Handle(H5Tcopy(H5T_NATIVE_UINT8));
    case DType::int16: return Handle(H5Tcopy(H5T_NATIVE_INT16));
    case DType::uint16: return Handle(H5Tcopy(H5T_NATIVE_UINT16));
    case DType::int32: return Handle(H5Tcopy(H5T_NATIVE_INT32));
    case DType::uint32: return Handle(H5Tcopy(H5T_NATIVE_UINT32));
    case DType::int64: return Handle(H5Tcopy(H5T_NATIVE_INT64));
    case DType::uint64: return Handle(H5Tcopy(H5T_NATIVE_UINT64));
    case DType::float16: return half_type();
    case DType::float32: return Handle(H5Tcopy(H5T_NATIVE_FLOAT));
    case DType::float64: return Handle(H5Tcopy(H5T_NATIVE_DOUBLE));
    case DType::complex64: return complex_type(H5T_NATIVE_FLOAT, stored);
    case DType::complex128: return complex_type(H5T_NATIVE_DOUBLE, stored);
  }
  // clang-format on
  return {};
}

std::optional<std::endian> plain_byte_order(hid_t stored, hid_t memory) {
  if (H5Tequal(stored, memory) > 0) return std::endian::native;
  const Handle big(H5Tcopy(memory));
  if (H5Tset_order(*big, H5T_ORDER_BE) >= 0 && H5Tequal(stored, *big) > 0) return std::endian::big;
  return std::nullopt;
}

}  // namespace kiln::formats::hdf5
