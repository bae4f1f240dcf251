#include "device/cpu/cpu_texture.hpp"

#include "kiln/device/cpu/abi.cuh"
#include "kiln/error.hpp"

namespace kiln::cpu {
namespace {

// The pitch that CUDA's devices report as their largest.
constexpr std::int64_t max_pitch_bytes = 2097120;

class CpuTexture final : public Texture {
 public:
  explicit CpuTexture(const TextureView& view) : view_(view) {}
  [[nodiscard]] std::uint64_t handle() const override { return reinterpret_cast<std::uintptr_t>(&view_); }

 private:
  TextureView view_;
};

void check(const TextureSpec& spec) {
  const auto require = [&](bool holds, const std::string& rule) {
    if (!holds) fail("cannot create a texture of {} x {} texels: {}", spec.width, spec.height, rule);
  };
  require(spec.dtype == DType::float32 || spec.dtype == DType::float16,
          fmt::format("its type must be float32 or float16, not {}", name_of(spec.dtype)));
  require(spec.channels == 1 || spec.channels == 2 || spec.channels == 4,
          fmt::format("it must have 1, 2 or 4 channels, not {}", spec.channels));
  require(
      spec.width >= 1 && spec.width <= TextureSpec::max_width && spec.height >= 1 &&
          spec.height <= TextureSpec::max_height,
      fmt::format("its size must be from 1 x 1 to {} x {}", TextureSpec::max_width, TextureSpec::max_height));
  require(
      spec.data != nullptr && reinterpret_cast<std::uintptr_t>(spec.data) % TextureSpec::base_alignment == 0,
      fmt::format("its memory must be aligned to {} bytes", TextureSpec::base_alignment));
  const auto row_bytes = spec.width * spec.channels * static_cast<std::int64_t>(size_of(spec.dtype));
  require(spec.pitch_bytes >= row_bytes && spec.pitch_bytes <= max_pitch_bytes &&
              spec.pitch_bytes % TextureSpec::pitch_alignment == 0,
          fmt::format("its pitch must be a multiple of {} bytes from {} to {}, not {}",
                      TextureSpec::pitch_alignment, row_bytes, max_pitch_bytes, spec.pitch_bytes));
}

}  // namespace

std::unique_ptr<Texture> make_texture(const TextureSpec& spec) {
  check(spec);
  return std::make_unique<CpuTexture>(TextureView{
      static_cast<const unsigned char*>(spec.data), spec.pitch_bytes, static_cast<int>(spec.width),
      static_cast<int>(spec.height), spec.channels, spec.dtype == DType::float16, spec.linear});
}

}  // namespace kiln::cpu
