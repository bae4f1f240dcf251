#include "measure/masked.hpp"

#include <kiln/error.hpp>

#include "common/params.hpp"

namespace kiln::image::measure {

void check_same_shape(const Step& step, std::string_view port, std::string_view model) {
  if (!step.has_input(port) || step.input(port).shape() == step.input(model).shape()) return;
  refuse("'{}' is {} and '{}' is {}, but they must have the same shape", port, step.input(port).to_string(),
         model, step.input(model).to_string());
}

JobRequest masked_request(const Step& step) {
  check_same_shape(step, "mask", "image");
  const DType image = step.input("image").dtype;
  const DType mask = step.has_input("mask") ? step.input("mask").dtype : DType::boolean;
  return {.constants = {{"IMAGE_T", kernel_type_of(image)}, {"MASK_T", kernel_type_of(mask)}},
          .facts = {{"element_bytes", size_of(image) + (step.has_input("mask") ? size_of(mask) : 0)}}};
}

std::vector<Split> masked_splits(const Step& step) {
  return halo_splits({"image", "mask"}, Shape(step.input("image").rank(), 0), Border::constant);
}

const void* element_of(const Slab& slab, std::string_view port, std::int64_t index) {
  if (!slab.inputs.contains(port)) return nullptr;
  const ArrayView& array = slab.input(port);
  return array.as<const std::byte>() + index * size_of(array.dtype);
}

}  // namespace kiln::image::measure
