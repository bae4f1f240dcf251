#include "fuzz/planning.hpp"

namespace kiln::fuzz {
namespace {

KILN_FUZZ_TARGET(vcf) {
  write_input("calls.vcf", input);
  plan_steps("{op: genetics.read_vcf, path: calls.vcf}");
  is_accepted([] { plan_steps("{op: genetics.read_vcf, path: calls.vcf, as_founders: true}"); });
}

}  // namespace
}  // namespace kiln::fuzz
