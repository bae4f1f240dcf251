#include "bench.hpp"

namespace kiln::test {
namespace {

using Quick = OnEachDevice;
KILN_ON_EACH_DEVICE(Quick);

TEST_P(Quick, FunctionsKeepTheirPromises) {
  expect_checks_hold(R"(
    #include <kiln/device/half_math.cuh>
    #include <kiln/device/quick.cuh>
    __device__ void checks(Log log) {
      for (float x = opaque(FLT_MIN); x < 1e38f; x *= x > 0.4f && x < 2.5f ? 1.0007f : 1.37f) {
        const double exact = log2(static_cast<double>(x));
        CHECK(fabs(kiln::quick_log2(x) - exact) <= 0x1p-22 * fmax(1.0, fabs(exact)));
      }
      CHECK(kiln::larger(opaque(-2.0f), -INFINITY) == -2.0f && kiln::smaller(opaque(-2.0f), -3.0f) == -3.0f);
      const kiln::Half2 pair(opaque(1.5f), -4.0f);
      CHECK(kiln::mask_at_least(pair, kiln::Half2(1.5f, -3.0f)) == 0xffff);
      CHECK(kiln::twice_low(pair).bits == kiln::Half2(1.5f, 1.5f).bits);
      CHECK(kiln::twice_high(pair).bits == kiln::Half2(-4.0f, -4.0f).bits);
    })");
}

}  // namespace
}  // namespace kiln::test
