// Joins one target to libFuzzer.
#include <cstddef>
#include <cstdint>

#include "fuzz/harness.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  kiln::fuzz::is_accepted([&] { kiln::fuzz::targets().begin()->second(input); });
  return 0;
}
