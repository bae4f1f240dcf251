#pragma once

#include <memory>
#include <string>
#include <vector>

#include "device/device.hpp"
#include "kiln/device/cpu/abi.cuh"

namespace kiln::cpu {

/// A kernel's shared object, loaded from its bytes.
class CpuFunction final : public Function {
 public:
  CpuFunction(const std::string& host_code, std::string name);

  [[nodiscard]] const std::string& name() const override { return name_; }
  [[nodiscard]] const std::vector<Parameter>& parameters() const override { return parameters_; }
  [[nodiscard]] Usage usage() const override { return {}; }
  [[nodiscard]] RunThreads run_threads() const { return run_threads_; }

 private:
  [[nodiscard]] void* symbol(const char* symbol_name) const;

  std::string name_;
  std::shared_ptr<void> library_;
  std::vector<Parameter> parameters_;
  RunThreads run_threads_ = nullptr;
};

}  // namespace kiln::cpu
