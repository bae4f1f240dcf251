#include "arrays.hpp"

#include "kiln/error.hpp"

namespace kiln::python {
namespace {

nb::dlpack::dtype dlpack_type_of(DType dtype) {
  using Code = nb::dlpack::dtype_code;
  Code code = name_of(dtype).starts_with('u') ? Code::UInt : Code::Int;
  if (dtype == DType::boolean) code = Code::Bool;
  if (is_floating(dtype)) code = Code::Float;
  if (is_complex(dtype)) code = Code::Complex;
  return {static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(8 * size_of(dtype)), 1};
}

DType dtype_of(nb::dlpack::dtype given, std::string_view argument) {
  for (int i = 0; i <= static_cast<int>(DType::complex128); ++i) {
    if (dlpack_type_of(static_cast<DType>(i)) == given) return static_cast<DType>(i);
  }
  refuse("Kiln has no type for the elements of '{}'; convert them, to float32 for one", argument);
}

nb::ndarray<nb::ro> borrow_packed(nb::handle object, std::string_view argument) {
  nb::ndarray<nb::ro> array;
  if (!nb::try_cast(object, array, false))
    refuse("'{}' must be an array of booleans or numbers of at most 64 bits", argument);
  std::int64_t stride = 1;
  for (std::size_t axis = array.ndim(); axis-- > 0 && array.size() > 0;) {
    if (array.shape(axis) > 1 && array.stride(axis) != stride)
      refuse("'{}' must be contiguous, in C order", argument);
    stride *= static_cast<std::int64_t>(array.shape(axis));
  }
  return array;
}

template <class Framework>
nb::object wrap(void* data, DType dtype, const Shape& shape, std::shared_ptr<void> owner, int device,
                int id) {
  const nb::capsule keeper(new std::shared_ptr<void>(std::move(owner)),
                           [](void* kept) noexcept { delete static_cast<std::shared_ptr<void>*>(kept); });
  const std::vector<std::size_t> sizes(shape.begin(), shape.end());
  return nb::cast(nb::ndarray<Framework>(data, sizes.size(), sizes.data(), keeper, nullptr,
                                         dlpack_type_of(dtype), device, id));
}

}  // namespace

BorrowedArray::BorrowedArray(nb::handle object, std::string_view argument)
    : array_(borrow_packed(object, argument)), dtype_(dtype_of(array_.dtype(), argument)) {}

CallArray BorrowedArray::place() const {
  const bool is_on_host =
      array_.device_type() == nb::device::cpu::value || array_.device_type() == nb::device::cuda_host::value;
  return {const_cast<void*>(array_.data()), is_on_host ? Memory::host : Memory::device};
}

nb::object to_numpy(void* data, DType dtype, const Shape& shape, std::shared_ptr<void> owner) {
  return wrap<nb::numpy>(data, dtype, shape, std::move(owner), nb::device::cpu::value, 0);
}

nb::object to_dlpack(void* data, DType dtype, const Shape& shape, std::shared_ptr<void> owner, int gpu) {
  return wrap<nb::array_api>(data, dtype, shape, std::move(owner), nb::device::cuda::value, gpu);
}

}  // namespace kiln::python
