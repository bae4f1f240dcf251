// The one header that a plugin's library needs:
//
//   KILN_PLUGIN(operations) { operations["blur"] = plan_blur; }
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "kiln/error.hpp"
#include "kiln/plan.hpp"
#include "kiln/task.hpp"
#include "kiln/version.hpp"

extern "C" {
/// Plain C, so that the engine can read it from a library built with any compiler settings.
struct KilnHandshake {
  std::uint32_t struct_size;
  std::uint32_t sdk_version;
  std::uint32_t cxx_abi;
};
}

namespace kiln {

using Operations = std::map<std::string, PlanFunction>;

constexpr std::uint32_t sdk_version = KILN_SDK_VERSION;

/// Differs between standard libraries, and between the string and container layouts of one library.
constexpr std::uint32_t cxx_abi =
    sizeof(std::string) | sizeof(std::vector<int>) << 8 | sizeof(Operations) << 16;

}  // namespace kiln

#define KILN_EXPORT extern "C" __attribute__((visibility("default")))

// NOLINTBEGIN(bugprone-macro-parentheses): the argument names a parameter.
#define KILN_PLUGIN(operations)                                                                    \
  KILN_EXPORT const KilnHandshake* kiln_handshake() {                                              \
    static const KilnHandshake handshake{sizeof(KilnHandshake), kiln::sdk_version, kiln::cxx_abi}; \
    return &handshake;                                                                             \
  }                                                                                                \
  KILN_EXPORT void kiln_register(kiln::Operations& operations)
// NOLINTEND(bugprone-macro-parentheses)
