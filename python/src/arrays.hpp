#pragma once

#include <nanobind/ndarray.h>

#include "call/call.hpp"
#include "values.hpp"

namespace kiln::python {

/// Someone's array, kept alive.
class BorrowedArray {
 public:
  /// From a NumPy array or a DLPack capsule. Refuses other types of element, and gaps between elements.
  BorrowedArray(nb::handle object, std::string_view argument);

  [[nodiscard]] DType dtype() const { return dtype_; }
  [[nodiscard]] Shape shape() const { return {array_.shape_ptr(), array_.shape_ptr() + array_.ndim()}; }
  [[nodiscard]] CallArray place() const;

 private:
  nb::ndarray<nb::ro> array_;
  DType dtype_;
};

/// An array that keeps `owner` for as long as it lives.
nb::object to_numpy(void* data, DType dtype, const Shape& shape, std::shared_ptr<void> owner);
/// The same on a GPU, as an object with `__dlpack__`.
nb::object to_dlpack(void* data, DType dtype, const Shape& shape, std::shared_ptr<void> owner, int gpu);

}  // namespace kiln::python
