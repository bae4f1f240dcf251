// What both back ends read and refuse alike, so that a kernel that runs on one runs on the other.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "device/device.hpp"

namespace kiln {

void check_texture(const TextureSpec& spec);
void check_fft(const FftSpec& spec);

/// The variable that KILN_ENTRY defines: the number of parameters, then a word for each.
inline constexpr const char* signature_symbol = "kiln_signature";
std::vector<Function::Parameter> decode_parameters(std::span<const std::uint32_t> words);

}  // namespace kiln
