#pragma once

#include <memory>

#include "kiln/resources.hpp"

namespace kiln::cpu {

std::unique_ptr<Texture> make_texture(const TextureSpec& spec);

}  // namespace kiln::cpu
