#pragma once

#include <kiln/error.hpp>
#include <kiln/host.hpp>
#include <string>

namespace kiln::genetics {

/// Refuses what would take more of the host's memory than is free. `what` starts the message.
inline void check_host_memory(double bytes, const std::string& what) {
  constexpr double surely_free = 64e6;
  if (bytes < surely_free) return;
  const auto available = static_cast<double>(available_host_bytes());
  if (bytes <= available) return;
  refuse("{} would take {:.3g} GB of memory, and {:.3g} GB are free", what, bytes / 1e9, available / 1e9);
}

}  // namespace kiln::genetics
