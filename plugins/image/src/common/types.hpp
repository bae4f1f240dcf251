// The types of elements that operations compute in and give.
#pragma once

#include <kiln/plan.hpp>
#include <optional>

namespace kiln::image {

/// Whether float32 would lose some of the type's values.
inline bool is_wide(DType dtype) { return size_of(dtype) >= 4 && dtype != DType::float32; }

/// The type of a mean or an interpolation.
inline DType real_type_for(DType dtype) { return is_wide(dtype) ? DType::float64 : DType::float32; }

/// The parameter `dtype`, if it is given.
inline std::optional<DType> given_dtype(const Step& step) {
  return step.param("dtype").as<std::optional<DType>>();
}

}  // namespace kiln::image
