#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace kiln {

/// What a kernel is compiled for.
struct Target {
  enum class Backend { cpu, cuda };

  Backend backend = Backend::cpu;
  int arch = 0;  ///< 90 for sm_90; 0 on the CPU.
  /// With the instructions that only this one architecture has: sm_90a.
  bool arch_specific = false;

  [[nodiscard]] bool is_cuda() const { return backend == Backend::cuda; }
  /// "cpu", "sm_90" or "sm_90a".
  [[nodiscard]] std::string to_string() const;
  static std::optional<Target> parse(std::string_view text);

  bool operator==(const Target&) const = default;
};

}  // namespace kiln
