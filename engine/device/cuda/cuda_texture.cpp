#include "device/cuda/cuda_texture.hpp"

#include <algorithm>

#include "device/common_rules.hpp"
#include "kiln/error.hpp"

namespace kiln::cuda {
namespace {

class CudaTexture final : public Texture {
 public:
  CudaTexture(const Context& context, const TextureSpec& spec) : context_(context) {
    CUDA_RESOURCE_DESC resource{};
    resource.resType = CU_RESOURCE_TYPE_PITCH2D;
    auto& memory = resource.res.pitch2D;
    memory.devPtr = device_address(spec.data);
    memory.format = spec.dtype == DType::float16 ? CU_AD_FORMAT_HALF : CU_AD_FORMAT_FLOAT;
    memory.numChannels = spec.channels;
    memory.width = spec.width;
    memory.height = spec.height;
    memory.pitchInBytes = spec.pitch_bytes;

    // Zeroed flags and border colour mean coordinates in texels and zero outside. cuda.h allows such
    // coordinates only clamping; the Programming Guide, and the hardware, rule out only wrapping and
    // mirroring.
    CUDA_TEXTURE_DESC sampling{};
    std::ranges::fill(sampling.addressMode, CU_TR_ADDRESS_MODE_BORDER);
    sampling.filterMode = spec.linear ? CU_TR_FILTER_MODE_LINEAR : CU_TR_FILTER_MODE_POINT;

    check(context_.enter().cuTexObjectCreate(&texture_, &resource, &sampling, nullptr),
          fmt::format("cannot create a texture of {} x {} texels", spec.width, spec.height));
  }
  ~CudaTexture() override { context_.enter_idle().cuTexObjectDestroy(texture_); }
  CudaTexture(const CudaTexture&) = delete;
  CudaTexture& operator=(const CudaTexture&) = delete;

  [[nodiscard]] std::uint64_t handle() const override { return texture_; }

 private:
  Context context_;
  CUtexObject texture_ = 0;
};

}  // namespace

std::unique_ptr<Texture> make_texture(const Context& context, const TextureSpec& spec) {
  check_texture(spec);
  return std::make_unique<CudaTexture>(context, spec);
}

}  // namespace kiln::cuda
