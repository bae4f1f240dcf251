#include <kiln/device/random.cuh>

#include "records.cuh"

using genetics::Distribution;
using genetics::DrawParameters;

constexpr auto distribution = static_cast<Distribution>(DISTRIBUTION);
using Element = ELEMENT_T;  // For complex draws, one of the two parts.

__device__ double value_at(const DrawParameters::Source& source, long long i) {
  return source.floats != nullptr    ? source.floats[i]
         : source.doubles != nullptr ? source.doubles[i]
                                     : source.value;
}

/// Rounding a double to a float could give 1.
__device__ Element unit_uniform(kiln::Random& random) {
  return static_cast<Element>(sizeof(Element) == sizeof(float) ? random.uniform_float() : random.uniform());
}

/// Rounding must not carry a draw across its bound.
__device__ Element rounded_within(double value, double lower, double upper) {
  if constexpr (sizeof(Element) == sizeof(double)) return static_cast<Element>(value);
  const auto nearest = static_cast<float>(value);
  return static_cast<Element>(nearest < lower   ? nextafterf(nearest, INFINITY)
                              : nearest > upper ? nextafterf(nearest, -INFINITY)
                                                : nearest);
}

/// Returns whether the element's parameters were valid.
__device__ bool draw_one(kiln::Random& random, Element* draws, const DrawParameters& parameters,
                         long long i) {
  const auto parameter = [&](int index) { return value_at(parameters.sources[index], i); };
  if constexpr (distribution == Distribution::uniform) {
    draws[i] = unit_uniform(random);
    return true;
  } else if constexpr (distribution == Distribution::complex_uniform) {
    draws[2 * i] = unit_uniform(random);
    draws[2 * i + 1] = unit_uniform(random);
    return true;
  } else if constexpr (distribution == Distribution::bernoulli) {
    draws[i] = random.bernoulli(parameter(0));
    return parameter(0) >= 0 && parameter(0) <= 1;
  } else if constexpr (distribution == Distribution::normal) {
    draws[i] = static_cast<Element>(fma(parameter(1), random.normal(), parameter(0)));
    return isfinite(parameter(0)) && isfinite(parameter(1)) && parameter(1) >= 0;
  } else if constexpr (distribution == Distribution::poisson) {
    const int64_t count = random.poisson(parameter(0));
    draws[i] = static_cast<Element>(count);
    return count >= 0;
  } else {
    const double value = random.truncated_normal(parameter(0), parameter(1), parameter(2), parameter(3));
    draws[i] = rounded_within(value, parameter(2), parameter(3));
    return !isnan(value);
  }
}

/// `first` is the index in the whole array of the slab's first element.
extern "C" __global__ void __launch_bounds__(BLOCK)
    draw(Element* draws, DrawParameters parameters, unsigned long long* first_invalid, long long count,
         long long first, long long seed, int stream) {
  const long long i = static_cast<long long>(blockIdx.x) * BLOCK + threadIdx.x;
  if (i >= count) return;
  kiln::Random random(seed, genetics::for_draws + DISTRIBUTION, first + i, stream);
  if (!draw_one(random, draws, parameters, i))
    atomicMin(first_invalid, static_cast<unsigned long long>(first + i));
}
