// The text of image.expression.
#include "fuzz/planning.hpp"

namespace kiln::fuzz {
namespace {

KILN_FUZZ_TARGET(formula) {
  write_input("inputs.raw", std::string(8, 0));
  plan_steps(
      "{id: a, op: io.read, path: inputs.raw, shape: [2, 2], raw_dtype: uint16},"
      "{id: b, op: io.read, path: inputs.raw, shape: [2], raw_dtype: float32},"
      "{id: c, op: io.read, path: inputs.raw, shape: [], raw_dtype: int64},"
      "{op: image.expression, inputs: {a: a, b: b, c: c}, constants: {k: 3, x: 0.5, t: true}, expression: a}",
      {{"expression", std::string(input)}});
}

}  // namespace
}  // namespace kiln::fuzz
