#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace kiln::author {

/// What a kernel takes of a GPU.
struct Resources {
  std::int64_t registers = 0;  ///< This and the next three are for one thread.
  std::int64_t local_bytes = 0;
  std::int64_t spill_store_bytes = 0;
  std::int64_t spill_load_bytes = 0;
  std::int64_t static_shared_bytes = 0;
};

/// From the verbose log of NVIDIA's assembler. Unset if that says nothing of the kernel.
std::optional<Resources> read_resources(std::string_view log, std::string_view entry);

struct Occupancy {
  std::int64_t blocks = 0;  ///< On one multiprocessor at a time.
  double share = 0;         ///< Of the warps that it can hold.
  std::string_view limit;   ///< What there is too little of for more.
};

/// Unset for an architecture whose limits are not known here.
std::optional<Occupancy> occupancy_of(const Resources& resources, int arch, std::int64_t threads,
                                      std::int64_t dynamic_shared_bytes);

}  // namespace kiln::author
