// Atomics, fences, and loads and stores with cache hints.
#pragma once

namespace kiln::cpu {

template <class Type>
struct Identity {
  using type = Type;
};
/// An operand that is converted to the type in memory.
template <class Type>
using Operand = typename Identity<Type>::type;

template <class Type>
Type compare_and_swap(Type* address, Type expected, Type desired) {
  __atomic_compare_exchange(address, &expected, &desired, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
  return expected;
}

/// Replaces the value by `update` of it, and returns the old one.
template <class Type, class Update>
Type update_atomically(Type* address, Update update) {
  Type old, next;
  __atomic_load(address, &old, __ATOMIC_RELAXED);
  do {
    next = update(old);
    // A maximum seldom changes, and not writing it spares the other cores' caches.
    if (bits_of(next) == bits_of(old)) break;
  } while (!__atomic_compare_exchange(address, &old, &next, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
  return old;
}

template <class Type>
Type fetch_add(Type* address, Type value) {
  if constexpr (requires { value % value; }) {
    return __atomic_fetch_add(address, value, __ATOMIC_RELAXED);
  } else {
    return update_atomically(address, [=](Type old) -> Type { return old + value; });
  }
}

}  // namespace kiln::cpu

#define KILN_ATOMIC_IN_SCOPE(name, expression)               \
  template <class Type>                                      \
  Type name(Type* address, kiln::cpu::Operand<Type> value) { \
    return expression;                                       \
  }
#define KILN_ATOMIC(name, expression)            \
  KILN_ATOMIC_IN_SCOPE(name, expression)         \
  KILN_ATOMIC_IN_SCOPE(name##_block, expression) \
  KILN_ATOMIC_IN_SCOPE(name##_system, expression)
#define KILN_ATOMIC_UPDATE(name, next) \
  KILN_ATOMIC(name, kiln::cpu::update_atomically(address, [=](Type old) -> Type { return next; }))

KILN_ATOMIC(atomicAdd, kiln::cpu::fetch_add(address, value))
KILN_ATOMIC(atomicSub, __atomic_fetch_sub(address, value, __ATOMIC_RELAXED))
KILN_ATOMIC(atomicAnd, __atomic_fetch_and(address, value, __ATOMIC_RELAXED))
KILN_ATOMIC(atomicOr, __atomic_fetch_or(address, value, __ATOMIC_RELAXED))
KILN_ATOMIC(atomicXor, __atomic_fetch_xor(address, value, __ATOMIC_RELAXED))
KILN_ATOMIC_UPDATE(atomicExch, value)
KILN_ATOMIC_UPDATE(atomicMin, value < old ? value : old)
KILN_ATOMIC_UPDATE(atomicMax, value > old ? value : old)
KILN_ATOMIC_UPDATE(atomicInc, old >= value ? 0 : old + 1)
KILN_ATOMIC_UPDATE(atomicDec, old == 0 || old > value ? value : old - 1)

#define KILN_ATOMIC_CAS(name)                                                                     \
  template <class Type>                                                                           \
  Type name(Type* address, kiln::cpu::Operand<Type> expected, kiln::cpu::Operand<Type> desired) { \
    return kiln::cpu::compare_and_swap(address, expected, desired);                               \
  }
KILN_ATOMIC_CAS(atomicCAS)
KILN_ATOMIC_CAS(atomicCAS_block)
KILN_ATOMIC_CAS(atomicCAS_system)

inline void __threadfence_block() { __atomic_signal_fence(__ATOMIC_SEQ_CST); }
inline void __threadfence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
inline void __threadfence_system() { __threadfence(); }

#define KILN_LOAD(name)            \
  template <class Type>            \
  Type name(const Type* address) { \
    return *address;               \
  }
KILN_LOAD(__ldg)
KILN_LOAD(__ldca)
KILN_LOAD(__ldcg)
KILN_LOAD(__ldcs)
KILN_LOAD(__ldlu)

template <class Type>
Type __ldcv(const Type* address) {
  asm volatile("" ::: "memory");
  return *address;
}

#define KILN_STORE(name)                                     \
  template <class Type>                                      \
  void name(Type* address, kiln::cpu::Operand<Type> value) { \
    *address = value;                                        \
  }
KILN_STORE(__stwb)
KILN_STORE(__stcg)
KILN_STORE(__stcs)
KILN_STORE(__stwt)
