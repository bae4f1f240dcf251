#pragma once

#include <memory>

#include "device/cuda/driver.hpp"
#include "kiln/resources.hpp"

namespace kiln::cuda {

std::unique_ptr<Texture> make_texture(const Context& context, const TextureSpec& spec);

}  // namespace kiln::cuda
