#include "device/cuda/cuda_fft.hpp"

#include <cufft.h>

#include "device/common_rules.hpp"
#include "kiln/array.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"

namespace kiln::cuda {
namespace {

struct Cufft {
  static const Cufft& get() {
    static const Cufft cufft;
    return cufft;
  }

  std::filesystem::path path = find_cufft();
  Library library{path};
  KILN_IMPORT(cufftCreate);
  KILN_IMPORT(cufftDestroy);
  KILN_IMPORT(cufftExecC2C);
  KILN_IMPORT(cufftGetProperty);
  KILN_IMPORT(cufftMakePlanMany64);
  KILN_IMPORT(cufftSetAutoAllocation);
  KILN_IMPORT(cufftSetStream);
  KILN_IMPORT(cufftSetWorkArea);
};

// cuFFT has no texts of its own.
std::string cufft_error_text(cufftResult result) {
  // CUFFT_MISSING_DEPENDENCY to CUFFT_NVJITLINK_FAILURE, which the headers of CUDA 12 lack.
  constexpr int first_of_its_compilers = 0x11;
  constexpr int last_of_its_compilers = 0x13;
  const int code = result;
  if (result == CUFFT_ALLOC_FAILED) return "out of memory";
  if (result == CUFFT_INVALID_SIZE || result == CUFFT_NOT_SUPPORTED) return "it does not support this size";
  if (code >= first_of_its_compilers && code <= last_of_its_compilers)
    return fmt::format("it cannot use the NVRTC or nvJitLink of its toolkit (error {})", code);
  return fmt::format("error {}", code);
}

class CudaFft final : public Fft {
 public:
  CudaFft(const Context& context, FftSpec spec) : context_(context), spec_(std::move(spec)) {
    require(cufft().cufftCreate(&plan_), "create");
  }
  ~CudaFft() override {
    static_cast<void>(context_.enter_idle());
    api_.cufftDestroy(plan_);
  }
  CudaFft(const CudaFft&) = delete;
  CudaFft& operator=(const CudaFft&) = delete;

  // Apart from the constructor, so that the destructor frees a plan that fails half-way.
  void plan(Device& device, CUstream stream) {
    std::vector<long long> sizes(spec_.shape.begin(), spec_.shape.end());
    const long long count = element_count(spec_.shape);
    std::size_t workspace_bytes = 0;
    require(cufft().cufftSetAutoAllocation(plan_, 0), "configure");
    require(cufft().cufftMakePlanMany64(plan_, static_cast<int>(sizes.size()), sizes.data(), nullptr, 1,
                                        count, nullptr, 1, count, CUFFT_C2C, spec_.batch, &workspace_bytes),
            "plan");
    workspace_ = device.allocate(workspace_bytes);
    if (workspace_bytes != 0) require(cufft().cufftSetWorkArea(plan_, workspace_.data()), "configure");
    require(cufft().cufftSetStream(plan_, stream), "configure");
  }

  void forward(void* data) override { transform(data, CUFFT_FORWARD); }
  void inverse(void* data) override { transform(data, CUFFT_INVERSE); }

 private:
  // cuFFT works in the context that is current.
  [[nodiscard]] const Cufft& cufft() const {
    static_cast<void>(context_.enter());
    return api_;
  }

  void transform(void* data, int direction) {
    auto* values = static_cast<cufftComplex*>(data);
    require(cufft().cufftExecC2C(plan_, values, values, direction), "run");
  }

  void require(cufftResult result, std::string_view action) const {
    if (result == CUFFT_SUCCESS) return;
    // cuFFT reports an earlier kernel's fault as a failure of its own.
    check(context_.enter().cuCtxSynchronize(), "cannot wait for the GPU");
    std::vector<std::string> sizes;
    sizes.reserve(spec_.shape.size());
    for (const std::int64_t size : spec_.shape) sizes.push_back(std::to_string(size));
    throw Error(result == CUFFT_ALLOC_FAILED ? Status::out_of_memory : Status::failure,
                fmt::format("cuFFT cannot {} {} transforms of size {}: {}", action, spec_.batch,
                            join(sizes, " x "), cufft_error_text(result)));
  }

  const Cufft& api_ = Cufft::get();
  Context context_;
  FftSpec spec_;
  cufftHandle plan_ = 0;
  Buffer workspace_;
};

}  // namespace

std::unique_ptr<Fft> make_fft(const Context& context, Device& device, CUstream stream, const FftSpec& spec) {
  check_fft(spec);
  auto fft = std::make_unique<CudaFft>(context, spec);
  fft->plan(device, stream);
  return fft;
}

std::string describe_cufft() {
  const Cufft& cufft = Cufft::get();
  const auto property = [&](libraryPropertyType which) {
    int value = 0;
    if (cufft.cufftGetProperty(which, &value) != CUFFT_SUCCESS) fail("cuFFT does not tell its version");
    return value;
  };
  return fmt::format("{}.{}.{} ({})", property(MAJOR_VERSION), property(MINOR_VERSION), property(PATCH_LEVEL),
                     cufft.path.string());
}

}  // namespace kiln::cuda
