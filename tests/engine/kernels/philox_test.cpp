#include "bench.hpp"

namespace kiln::test {
namespace {

using Philox = OnEachDevice;
KILN_ON_EACH_DEVICE(Philox);

// The known answers that the generator's authors publish with Random123.
TEST_P(Philox, GivesThePublishedBits) {
  expect_checks_hold(R"(
    #include <kiln/device/philox.cuh>
    __device__ bool gives(uint4 counter, uint2 key, uint4 expected) {
      counter.x = opaque(counter.x);
      const uint4 bits = kiln::philox(counter, key);
      return bits.x == expected.x && bits.y == expected.y && bits.z == expected.z && bits.w == expected.w;
    }
    __device__ void checks(Log log) {
      CHECK(gives({0, 0, 0, 0}, {0, 0}, {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}));
      CHECK(gives({~0u, ~0u, ~0u, ~0u}, {~0u, ~0u}, {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}));
      CHECK(gives({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, {0xa4093822, 0x299f31d0},
                  {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}));
    })");
}

}  // namespace
}  // namespace kiln::test
