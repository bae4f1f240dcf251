#include "device/cpu/cpu_texture.hpp"

#include "device/common_rules.hpp"
#include "kiln/device/cpu/abi.cuh"

namespace kiln::cpu {
namespace {

class CpuTexture final : public Texture {
 public:
  explicit CpuTexture(const TextureView& view) : view_(view) {}
  [[nodiscard]] std::uint64_t handle() const override { return reinterpret_cast<std::uintptr_t>(&view_); }

 private:
  TextureView view_;
};

}  // namespace

std::unique_ptr<Texture> make_texture(const TextureSpec& spec) {
  check_texture(spec);
  return std::make_unique<CpuTexture>(TextureView{
      static_cast<const unsigned char*>(spec.data), spec.pitch_bytes, static_cast<int>(spec.width),
      static_cast<int>(spec.height), spec.channels, spec.dtype == DType::float16, spec.linear});
}

}  // namespace kiln::cpu
