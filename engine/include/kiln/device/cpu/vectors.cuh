// CUDA's vector types, with its sizes and alignments.
#pragma once

#define KILN_VECTORS(name, Type)                                              \
  struct name##1 {                                                            \
    Type x;                                                                   \
  };                                                                          \
  struct alignas(2 * sizeof(Type)) name##2 {                                  \
    Type x, y;                                                                \
  };                                                                          \
  struct name##3 {                                                            \
    Type x, y, z;                                                             \
  };                                                                          \
  struct alignas(sizeof(Type) < 4 ? 4 * sizeof(Type) : 16) name##4 {          \
    Type x, y, z, w;                                                          \
  };                                                                          \
  inline name##1 make_##name##1(Type x) { return {x}; }                       \
  inline name##2 make_##name##2(Type x, Type y) { return {x, y}; }            \
  inline name##3 make_##name##3(Type x, Type y, Type z) { return {x, y, z}; } \
  inline name##4 make_##name##4(Type x, Type y, Type z, Type w) { return {x, y, z, w}; }

KILN_VECTORS(char, signed char)
KILN_VECTORS(uchar, unsigned char)
KILN_VECTORS(short, short)
KILN_VECTORS(ushort, unsigned short)
KILN_VECTORS(int, int)
KILN_VECTORS(uint, unsigned)
KILN_VECTORS(long, long)
KILN_VECTORS(ulong, unsigned long)
KILN_VECTORS(longlong, long long)
KILN_VECTORS(ulonglong, unsigned long long)
KILN_VECTORS(float, float)
KILN_VECTORS(double, double)
#undef KILN_VECTORS

struct dim3 {
  unsigned x, y, z;

  constexpr dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1)
      : x(width), y(height), z(depth) {}
  constexpr dim3(uint3 sizes) : x(sizes.x), y(sizes.y), z(sizes.z) {}
  constexpr operator uint3() const { return {x, y, z}; }
};
