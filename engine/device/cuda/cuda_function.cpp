#include "device/cuda/cuda_function.hpp"

#include <algorithm>

#include "device/common_rules.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"

namespace kiln::cuda {
namespace {

// PTX begins with the comment "Cuda compilation tools, release 13.0, V13.0.88".
std::string_view nvrtc_release(std::string_view ptx) {
  constexpr std::string_view marker = "tools, release ";
  const std::size_t found = ptx.find(marker);
  if (found == std::string_view::npos) return "of unknown version";
  ptx.remove_prefix(found + marker.size());
  return ptx.substr(0, ptx.find_first_of(",\n"));
}

std::shared_ptr<CUmod_st> load_module(const Context& context, const Binary& binary, const std::string& name) {
  if (binary.cubin.empty() && binary.ptx.empty()) fail("kernel {} was not compiled for a GPU", name);
  const Driver& driver = context.enter();
  CUmodule module = nullptr;
  const CUresult result =
      driver.cuModuleLoadData(&module, (binary.cubin.empty() ? binary.ptx : binary.cubin).c_str());
  if (result != CUDA_SUCCESS) {
    check(result, fmt::format("the driver, for CUDA {}, cannot load kernel {} from NVRTC {}",
                              driver.version_text(), name, nvrtc_release(binary.ptx)));
  }
  return {module, [context](CUmodule loaded) { context.enter_idle().cuModuleUnload(loaded); }};
}

std::vector<Function::Parameter> read_signature(const Driver& driver, CUmodule module,
                                                const std::string& name) {
  const std::string failure = fmt::format("cannot read the parameters of kernel {}", name);
  CUdeviceptr address = 0;
  std::size_t bytes = 0;
  check(driver.cuModuleGetGlobal(&address, &bytes, module, signature_symbol), failure);
  std::vector<std::uint32_t> words(bytes / sizeof(std::uint32_t));
  check(driver.cuMemcpyDtoH(words.data(), address, std::span(words).size_bytes()), failure);
  if (words.empty() || words.front() >= words.size()) fail("{}: their list is too short", failure);
  return decode_parameters(std::span(words).subspan(1, words.front()));
}

}  // namespace

CudaFunction::CudaFunction(const Context& context, const Binary& binary, std::string entry)
    : context_(context), name_(std::move(entry)), module_(load_module(context, binary, name_)) {
  const Driver& driver = context_.enter();
  check(driver.cuModuleGetFunction(&function_, module_.get(), name_.c_str()),
        fmt::format("cannot load {}, which must be an extern \"C\" __global__ function", name_));
  parameters_ = read_signature(driver, module_.get(), name_);
}

int CudaFunction::attribute(CUfunction_attribute which) const {
  int value = 0;
  check(context_.enter().cuFuncGetAttribute(&value, which, function_), "cannot query a kernel");
  return value;
}

Function::Usage CudaFunction::usage() const {
  return {attribute(CU_FUNC_ATTRIBUTE_NUM_REGS), attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES),
          attribute(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)};
}

// A kernel gets more than 48 KiB only if it asks. The limit never falls, as other threads may be launching.
void CudaFunction::allow_shared_bytes(int bytes) const {
  const std::lock_guard lock(mutex_);
  if (bytes <= allowed_shared_bytes_) return;
  const int most = attribute_of(context_.device(), CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN) -
                   attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
  if (bytes > most) {
    fail("kernel {} asks for {} of dynamic shared memory, but this GPU can give it {}", name_,
         format_bytes(bytes), format_bytes(most));
  }
  check(
      context_.enter().cuFuncSetAttribute(function_, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, bytes),
      fmt::format("cannot give kernel {} its shared memory", name_));
  allowed_shared_bytes_ = bytes;
}

void CudaFunction::launch(CUstream stream, const LaunchShape& shape,
                          std::span<const Argument> arguments) const {
  allow_shared_bytes(static_cast<int>(shape.shared_bytes));
  std::vector<void*> values(arguments.size());
  std::ranges::transform(arguments, values.begin(),
                         [](const Argument& argument) { return const_cast<void*>(argument.data()); });
  const auto& [grid, block, shared_bytes] = shape;
  const CUresult result =
      context_.enter().cuLaunchKernel(function_, grid[0], grid[1], grid[2], block[0], block[1], block[2],
                                      shared_bytes, stream, values.data(), nullptr);
  if (result == CUDA_SUCCESS) return;
  check(result,
        fmt::format(
            "cannot launch kernel {} with {} threads a block (its registers and launch bounds allow {})",
            name_, block[0] * block[1] * block[2], attribute(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)));
}

}  // namespace kiln::cuda
