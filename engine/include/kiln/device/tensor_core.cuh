// Products of half-precision matrices on tensor cores, summed in float. For sm_80 and later.
#pragma once

#include <kiln/device/async_copy.cuh>
#include <kiln/device/half.cuh>

namespace kiln {

/// A right operand: rows of 16, 32 or 64 halves in shared memory. It starts at a multiple of 8 rows from an
/// address that is a multiple of 1,024.
template <int Columns>
struct SharedOperand {
  static_assert(Columns == 16 || Columns == 32 || Columns == 64);
  static constexpr int row_bytes = 2 * Columns;

  /// Where the byte that would lie at `address` is kept. Exchanging 16-byte pieces avoids bank conflicts.
  __device__ static constexpr uint32_t swizzle(uint32_t address) {
    return address ^ (address >> 3 & (row_bytes - 16));
  }

  __device__ explicit SharedOperand(SharedAddress start) : address(start) {}
  __device__ SharedOperand from_row(int row) const {
    SharedOperand later = *this;
    later.offset += row * row_bytes;
    return later;
  }

  SharedAddress address;
  uint32_t offset = 0;  // Apart from the address, so that a constant stays one.
};

/// Adds (16 x 16) x (16 x `Used`) to each warp's sums, with the first `Used` columns of the right operand.
///
/// A `Team` of 32 threads uses mma. One of 128, four warps with the same right operand, uses wgmma and needs
/// sm_90a. With g = lane / 4 and t = lane % 4 * 2, a lane holds
///   left[i]:  row g + i % 2 * 8, columns t + i / 2 * 8 and the next
///   sums[i]:  row g + i / 2 % 2 * 8, column i / 4 * 8 + t + i % 2
/// Call `pin` on new left operands, `begin`, `add` any number of times, and `wait` before using the sums.
template <int Team, int Columns, int Used = Columns>
struct TensorProduct {
  static_assert(Team == 32 || Team == 128);

  /// By each thread that wrote a right operand, before the barrier after which it is used.
  __device__ static void publish_operands();
  __device__ static void pin(uint32_t (&left)[4]);
  __device__ static void begin();
  __device__ static void add(float* sums, const uint32_t (&left)[4], SharedOperand<Columns> right);
  template <int Count>
  __device__ static void wait(float (&sums)[Count]);
};

/// 0xffff in each half of the word where the two hold equal half-precision numbers, and 0 elsewhere.
__device__ uint32_t equal_halves(uint32_t a, uint32_t b);

/// Returns a value that all lanes share, and lets the compiler know that they do.
__device__ int same_in_warp(int value);

#if KILN_CUDA

__device__ __forceinline__ uint32_t equal_halves(uint32_t a, uint32_t b) {
  uint32_t mask;
  asm("set.eq.u32.f16x2 %0, %1, %2;" : "=r"(mask) : "r"(a), "r"(b));
  return mask;
}

__device__ __forceinline__ int same_in_warp(int value) { return __shfl_sync(~0u, value, 0); }

namespace detail {

template <int Columns, int Used>
__device__ __forceinline__ void warp_product(float* sums, const uint32_t (&left)[4],
                                             SharedOperand<Columns> right) {
  const int lane = threadIdx.x % 32;
  const SharedAddress row = right.swizzle(right.address + lane % 16 * right.row_bytes + lane / 16 * 16);
#pragma unroll
  for (int column = 0; column < Used; column += 16) {
    uint32_t loaded[4];
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(loaded[0]), "=r"(loaded[1]), "=r"(loaded[2]), "=r"(loaded[3])
                 : "r"((row ^ 2 * column) + right.offset));
#pragma unroll
    for (int i = 0; i < 2; ++i) {
      float* four = sums + column / 2 + 4 * i;
      asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
          "{%0, %1, %2, %3};"
          : "+f"(four[0]), "+f"(four[1]), "+f"(four[2]), "+f"(four[3])
          : "r"(left[0]), "r"(left[1]), "r"(left[2]), "r"(left[3]), "r"(loaded[2 * i]),
            "r"(loaded[2 * i + 1]));
    }
  }
}

#define KILN_EIGHT_SUMS(i)                                                                   \
  "+f"(sums[i]), "+f"(sums[i + 1]), "+f"(sums[i + 2]), "+f"(sums[i + 3]), "+f"(sums[i + 4]), \
      "+f"(sums[i + 5]), "+f"(sums[i + 6]), "+f"(sums[i + 7])

template <int Columns, int Used>
__device__ __forceinline__ void warpgroup_product(float* sums, const uint32_t (&left)[4],
                                                  SharedOperand<Columns> right) {
  // The address, the distance between groups of 8 rows (both in units of 16 bytes), and the width of the
  // swizzle.
  constexpr uint32_t stride = 8 * SharedOperand<Columns>::row_bytes / 16;
  constexpr uint32_t swizzle_mode = Columns == 64 ? 1 : Columns == 32 ? 2 : 3;
  const uint32_t low = (right.address / 16 & 0x3fff) + (right.offset / 16 + (stride << 16));
  const uint64_t descriptor = static_cast<uint64_t>(swizzle_mode << 30 | stride) << 32 | low;
  if constexpr (Used == 64) {
    asm volatile(
        "wgmma.mma_async.sync.aligned.m64n64k16.f32.f16.f16 "
        "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, %19, %20, "
        "%21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31"
        "}, {%32, %33, %34, %35}, %36, 1, 1, 1, 1;"
        : KILN_EIGHT_SUMS(0), KILN_EIGHT_SUMS(8), KILN_EIGHT_SUMS(16), KILN_EIGHT_SUMS(24)
        : "r"(left[0]), "r"(left[1]), "r"(left[2]), "r"(left[3]), "l"(descriptor));
  } else if constexpr (Used == 32) {
    asm volatile(
        "wgmma.mma_async.sync.aligned.m64n32k16.f32.f16.f16 "
        "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15"
        "}, {%16, %17, %18, %19}, %20, 1, 1, 1, 1;"
        : KILN_EIGHT_SUMS(0), KILN_EIGHT_SUMS(8)
        : "r"(left[0]), "r"(left[1]), "r"(left[2]), "r"(left[3]), "l"(descriptor));
  } else {
    static_assert(Used == 16);
    asm volatile(
        "wgmma.mma_async.sync.aligned.m64n16k16.f32.f16.f16 "
        "{%0, %1, %2, %3, %4, %5, %6, %7"
        "}, {%8, %9, %10, %11}, %12, 1, 1, 1, 1;"
        : KILN_EIGHT_SUMS(0)
        : "r"(left[0]), "r"(left[1]), "r"(left[2]), "r"(left[3]), "l"(descriptor));
  }
}

}  // namespace detail

template <int Team, int Columns, int Used>
__device__ __forceinline__ void TensorProduct<Team, Columns, Used>::publish_operands() {
  if constexpr (Team == 128) asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

// The empty statements keep the compiler from moving work on these registers in among running products.
template <int Team, int Columns, int Used>
__device__ __forceinline__ void TensorProduct<Team, Columns, Used>::pin(uint32_t (&left)[4]) {
  if constexpr (Team == 128) asm volatile("" : "+r"(left[0]), "+r"(left[1]), "+r"(left[2]), "+r"(left[3]));
}

template <int Team, int Columns, int Used>
__device__ __forceinline__ void TensorProduct<Team, Columns, Used>::begin() {
  if constexpr (Team == 128) asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

template <int Team, int Columns, int Used>
__device__ __forceinline__ void TensorProduct<Team, Columns, Used>::add(float* sums,
                                                                        const uint32_t (&left)[4],
                                                                        SharedOperand<Columns> right) {
  if constexpr (Team == 128) {
    detail::warpgroup_product<Columns, Used>(sums, left, right);
  } else {
    detail::warp_product<Columns, Used>(sums, left, right);
  }
}

template <int Team, int Columns, int Used>
template <int Count>
__device__ __forceinline__ void TensorProduct<Team, Columns, Used>::wait(float (&sums)[Count]) {
  if constexpr (Team == 128) {
    asm volatile("wgmma.commit_group.sync.aligned;\nwgmma.wait_group.sync.aligned 0;" ::: "memory");
#pragma unroll
    for (int i = 0; i < Count; ++i) asm volatile("" : "+f"(sums[i]));
  }
}

#else

inline uint32_t equal_halves(uint32_t a, uint32_t b) {
  const float2 first = Half2::from_bits(a).to_float2();
  const float2 second = Half2::from_bits(b).to_float2();
  return (first.x == second.x ? 0xffffu : 0u) | (first.y == second.y ? 0xffff0000u : 0u);
}

inline int same_in_warp(int value) { return value; }

namespace cpu {

struct ProductShare {
  float* sums;
  const uint32_t* left;
  SharedAddress right;
};

template <int Columns, int Used>
void multiply_lanes(ProductShare* const* lanes) {
  using Right = SharedOperand<Columns>;
  float product[16][Used] = {};
  for (int k = 0; k < 16; ++k) {
    float right[Used];
    for (int column = 0; column < Used; ++column) {
      const char* element =
          shared_pointer(Right::swizzle(lanes[0]->right + k * Right::row_bytes + 2 * column));
      right[column] = static_cast<float>(*reinterpret_cast<const Half*>(element));
    }
    for (int row = 0; row < 16; ++row) {
      const Half2 pair = Half2::from_bits(lanes[row % 8 * 4 + k % 8 / 2]->left[row / 8 + k / 8 * 2]);
      const auto left = static_cast<float>(k % 2 == 0 ? pair.low() : pair.high());
      for (int column = 0; column < Used; ++column) product[row][column] += left * right[column];
    }
  }
  for (int lane = 0; lane < 32; ++lane) {
    for (int i = 0; i < Used / 2; ++i) {
      lanes[lane]->sums[i] += product[lane / 4 + i / 2 % 2 * 8][i / 4 * 8 + lane % 4 * 2 + i % 2];
    }
  }
}

}  // namespace cpu

template <int Team, int Columns, int Used>
void TensorProduct<Team, Columns, Used>::add(float* sums, const uint32_t (&left)[4],
                                             SharedOperand<Columns> right) {
  cpu::ProductShare share{sums, left, right.address + right.offset};
  cpu::warp_collective<cpu::multiply_lanes<Columns, Used>>(share);
}

template <int Team, int Columns, int Used>
void TensorProduct<Team, Columns, Used>::publish_operands() {}
template <int Team, int Columns, int Used>
void TensorProduct<Team, Columns, Used>::pin(uint32_t (&)[4]) {}
template <int Team, int Columns, int Used>
void TensorProduct<Team, Columns, Used>::begin() {}
template <int Team, int Columns, int Used>
template <int Count>
void TensorProduct<Team, Columns, Used>::wait(float (&)[Count]) {}

#endif

}  // namespace kiln
