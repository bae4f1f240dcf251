// What both back ends read and refuse alike, so that a kernel that runs on one runs on the other.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "device/device.hpp"

namespace kiln {

inline constexpr int max_block_threads = 1024;
inline constexpr int max_shared_bytes = 227 * 1024;  ///< The most that any GPU gives a block.

void check_launch(const Function& function, const LaunchShape& shape, std::span<const Argument> arguments);
void check_texture(const TextureSpec& spec);
void check_fft(const FftSpec& spec);

/// The variable that KILN_ENTRY defines: the number of parameters, then a word for each.
inline constexpr const char* signature_symbol = "kiln_signature";
std::vector<Function::Parameter> decode_parameters(std::span<const std::uint32_t> words);

}  // namespace kiln
