#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "jit/compiler.hpp"

namespace kiln {

/// NVIDIA's run-time compiler, opened. Safe across threads.
class Nvrtc {
 public:
  struct Result {
    Binary binary;
    std::string log;
  };

  explicit Nvrtc(const std::filesystem::path& library);
  ~Nvrtc();

  /// With the build number: "13.0.88".
  [[nodiscard]] std::string version() const;
  /// Ascending; 90 stands for sm_90.
  [[nodiscard]] std::vector<int> architectures() const;
  /// Throws `Status::compile` with the log. For a virtual architecture there is no CUBIN.
  [[nodiscard]] Result compile(const TranslationUnit& unit, std::vector<std::string> options) const;

 private:
  struct Api;
  std::unique_ptr<const Api> api_;
  int major_ = 0;
  int minor_ = 0;
};

}  // namespace kiln
