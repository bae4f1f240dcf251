// A model of the texture unit: unnormalised coordinates, a border of zeros, and weights of 8 fractional bits.
#pragma once

using cudaTextureObject_t = unsigned long long;

namespace kiln::cpu {

template <int count>
__forceinline__ void add_texel(float (&sum)[count], const TextureView& texture, int x, int y, float weight) {
  if (weight == 0 || x < 0 || x >= texture.width || y < 0 || y >= texture.height) return;
  const void* row = texture.data + y * texture.pitch_bytes;
  for (int channel = 0; channel < count && channel < texture.channels; ++channel) {
    const int i = x * texture.channels + channel;
    sum[channel] += weight * (texture.is_half ? half_to_float(static_cast<const uint16_t*>(row)[i])
                                              : static_cast<const float*>(row)[i]);
  }
}

/// The distance from the first texel's centre in 256ths of a texel.
inline int texture_position(float coordinate, bool linear) {
  // Whatever is clamped lies outside every texture.
  const float clamped = coordinate > -2 ? (coordinate < 0x1p17f ? coordinate : 0x1p17f) : -2;
  if (!linear) return static_cast<int>(floorf(clamped)) * 256;
  return static_cast<int>(floor(clamped * 256.0 + 0.5)) - 128;
}

}  // namespace kiln::cpu

template <class Texel>
Texel tex2D(cudaTextureObject_t handle, float x, float y) {
  static_assert(__is_same(Texel, float) || __is_same(Texel, float1) || __is_same(Texel, float2) ||
                    __is_same(Texel, float4),
                "textures are read as float, float2 or float4");
  const auto& texture = *reinterpret_cast<const kiln::cpu::TextureView*>(handle);
  const int u = kiln::cpu::texture_position(x, texture.linear);
  const int v = kiln::cpu::texture_position(y, texture.linear);
  const float right = (u & 255) / 256.0f;
  const float below = (v & 255) / 256.0f;
  float sum[sizeof(Texel) / sizeof(float)] = {};
  kiln::cpu::add_texel(sum, texture, u >> 8, v >> 8, (1 - right) * (1 - below));
  kiln::cpu::add_texel(sum, texture, (u >> 8) + 1, v >> 8, right * (1 - below));
  kiln::cpu::add_texel(sum, texture, u >> 8, (v >> 8) + 1, (1 - right) * below);
  kiln::cpu::add_texel(sum, texture, (u >> 8) + 1, (v >> 8) + 1, right * below);
  return __builtin_bit_cast(Texel, sum);
}

template <class Texel>
void tex2D(Texel* texel, cudaTextureObject_t handle, float x, float y) {
  *texel = tex2D<Texel>(handle, x, y);
}
