#pragma once

#include <memory>
#include <mutex>

#include "device/cuda/driver.hpp"
#include "device/device.hpp"

namespace kiln::cuda {

class CudaFunction final : public Function {
 public:
  CudaFunction(const Context& context, const Binary& binary, std::string entry);

  [[nodiscard]] const std::string& name() const override { return name_; }
  [[nodiscard]] const std::vector<Parameter>& parameters() const override { return parameters_; }
  [[nodiscard]] Usage usage() const override;

  void launch(CUstream stream, const LaunchShape& shape, std::span<const Argument> arguments) const;

 private:
  [[nodiscard]] int attribute(CUfunction_attribute which) const;
  void allow_shared_bytes(int bytes) const;

  Context context_;
  std::string name_;
  std::shared_ptr<CUmod_st> module_;
  CUfunction function_ = nullptr;
  std::vector<Parameter> parameters_;
  mutable std::mutex mutex_;
  mutable int allowed_shared_bytes_ = 0;
};

}  // namespace kiln::cuda
