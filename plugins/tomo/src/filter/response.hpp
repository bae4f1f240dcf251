// The frequency response of the reconstruction filters.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace kiln::tomo {

/// What the ramp is multiplied by.
enum class Window { none, shepp_logan, cosine, hamming, hann };

/// The window for a value of the parameter `filter`.
Window window_named(std::string_view name);

/// The smallest power of two that is at least twice `columns`.
std::int64_t padded_length(std::int64_t columns);

/// The filter's gain at each frequency of a DFT of `length`, a power of two. It is real and even.
std::vector<double> filter_response(Window window, std::int64_t length);

}  // namespace kiln::tomo
