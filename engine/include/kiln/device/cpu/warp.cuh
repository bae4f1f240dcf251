// Shuffles, votes, matches and reductions across a warp.
#pragma once

namespace kiln::cpu {

struct Exchange {
  uint64_t value;
  int source;
  uint64_t result;
};

inline void shuffle_lanes(Exchange* const* lanes) {
  for (int lane = 0; lane < warp_size; ++lane) {
    if (lanes[lane] == nullptr) continue;
    const Exchange* source = lanes[lanes[lane]->source];
    lanes[lane]->result = source != nullptr ? source->value : 0;
  }
}

inline void match_lanes(Exchange* const* lanes) {
  for (int lane = 0; lane < warp_size; ++lane) {
    for (int other = 0; other < warp_size; ++other) {
      if (lanes[lane] == nullptr || lanes[other] == nullptr) continue;
      if (lanes[lane]->value == lanes[other]->value) lanes[lane]->result |= 1u << other;
    }
  }
}

template <class Type, class Combine>
void reduce_lanes(Type* const* lanes) {
  Type* total = nullptr;
  for (int lane = 0; lane < warp_size; ++lane) {
    if (lanes[lane] == nullptr) continue;
    if (total != nullptr) *lanes[lane] = Combine()(*total, *lanes[lane]);
    total = lanes[lane];
  }
  for (int lane = 0; lane < warp_size; ++lane) {
    if (lanes[lane] != nullptr) *lanes[lane] = *total;
  }
}

template <class Type>
uint64_t bits_of(Type value) {
  static_assert(sizeof(Type) <= sizeof(uint64_t), "a warp exchanges at most 8 bytes at once");
  uint64_t bits = 0;
  __builtin_memcpy(&bits, &value, sizeof value);
  return bits;
}

template <class Type>
Type shuffle(unsigned mask, Type value, int source) {
  Exchange exchange{bits_of(value), source & (warp_size - 1), 0};
  warp_collective<shuffle_lanes>(exchange, mask);
  __builtin_memcpy(&value, &exchange.result, sizeof value);
  return value;
}

template <class Type, class Combine>
Type reduce(unsigned mask, Type value, Combine) {
  warp_collective<reduce_lanes<Type, Combine>>(value, mask);
  return value;
}

}  // namespace kiln::cpu

inline void __syncwarp(unsigned mask = 0xffffffff) {
  kiln::cpu::suspend(&kiln::cpu::Callbacks::sync_warp, mask, nullptr, nullptr);
}

inline unsigned __activemask(int site = __builtin_LINE()) {
  return kiln::cpu::suspend(&kiln::cpu::Callbacks::converge, site);
}

template <class Type>
Type __shfl_sync(unsigned mask, Type value, int source, int width = warpSize) {
  return kiln::cpu::shuffle(mask, value, (kiln::cpu::lane_rank() & -width) | (source & (width - 1)));
}
template <class Type>
Type __shfl_up_sync(unsigned mask, Type value, unsigned delta, int width = warpSize) {
  const int lane = kiln::cpu::lane_rank();
  const int source = lane - static_cast<int>(delta % warpSize);
  return kiln::cpu::shuffle(mask, value, source >= (lane & -width) ? source : lane);
}
template <class Type>
Type __shfl_down_sync(unsigned mask, Type value, unsigned delta, int width = warpSize) {
  const int lane = kiln::cpu::lane_rank();
  const int source = lane + static_cast<int>(delta % warpSize);
  return kiln::cpu::shuffle(mask, value, source <= (lane | (width - 1)) ? source : lane);
}
template <class Type>
Type __shfl_xor_sync(unsigned mask, Type value, int lane_mask, int width = warpSize) {
  const int lane = kiln::cpu::lane_rank();
  const int source = lane ^ (lane_mask & (warpSize - 1));
  return kiln::cpu::shuffle(mask, value, source <= (lane | (width - 1)) ? source : lane);
}

#define KILN_REDUCE(name, expression)                                                  \
  template <class Type>                                                                \
  auto __reduce_##name##_sync(unsigned mask, Type value) {                             \
    return kiln::cpu::reduce(mask, +value, [](auto a, auto b) { return expression; }); \
  }
KILN_REDUCE(add, 0u + a + b)
KILN_REDUCE(min, min(a, b))
KILN_REDUCE(max, max(a, b))
KILN_REDUCE(and, (a & b))
KILN_REDUCE(or, (a | b))
KILN_REDUCE(xor, (a ^ b))

template <class Predicate>
unsigned __ballot_sync(unsigned mask, Predicate predicate) {
  return __reduce_or_sync(mask, static_cast<int>(predicate) != 0 ? 1u << kiln::cpu::lane_rank() : 0u);
}
template <class Predicate>
int __any_sync(unsigned mask, Predicate predicate) {
  return __ballot_sync(mask, predicate) != 0;
}
template <class Predicate>
int __all_sync(unsigned mask, Predicate predicate) {
  return __ballot_sync(mask, static_cast<int>(predicate) == 0) == 0;
}
template <class Predicate>
int __uni_sync(unsigned mask, Predicate predicate) {
  return __reduce_or_sync(mask, static_cast<int>(predicate) != 0 ? 1u : 2u) != 3;
}

template <class Type>
unsigned __match_any_sync(unsigned mask, Type value) {
  kiln::cpu::Exchange exchange{kiln::cpu::bits_of(value), 0, 0};
  kiln::cpu::warp_collective<kiln::cpu::match_lanes>(exchange, mask);
  return exchange.result;
}
template <class Type>
unsigned __match_all_sync(unsigned mask, Type value, int* all_equal) {
  const unsigned equal = __match_any_sync(mask, value);
  const unsigned present = __ballot_sync(mask, true);
  *all_equal = equal == present;
  return *all_equal ? present : 0;
}
