#pragma once

#include <memory>

#include "kiln/resources.hpp"

namespace kiln::cpu {

/// Refuses what a GPU would refuse, so that a kernel that runs here runs there.
std::unique_ptr<Texture> make_texture(const TextureSpec& spec);

}  // namespace kiln::cpu
