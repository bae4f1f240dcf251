#pragma once

#include <string>
#include <string_view>

namespace kiln {

/// Part of the cache key: raise it when the rewriting changes.
inline constexpr int host_source_version = 1;

/// Rewrites the few things in CUDA source that no macro can turn into C++. Lines keep their numbers.
///
/// - `extern __shared__ T name[]` becomes a reference to the block's dynamic shared memory.
/// - `alignas` moves in front of `__shared__`, the only place where C++ allows it.
/// - `__CUDA_ARCH__` stays undefined, but reads as 750, so that comparing it is not an error.
std::string to_host_source(std::string_view cuda_source);

}  // namespace kiln
