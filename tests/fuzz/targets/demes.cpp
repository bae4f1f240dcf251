// A Demes model, and what a simulation makes of it.
#include "fuzz/planning.hpp"

namespace kiln::fuzz {
namespace {

KILN_FUZZ_TARGET(demes) {
  write_input("model.yaml", input);
  plan_steps("{op: genetics.resolve_demes, model: model.yaml, path: model.json, in_generations: true}");
  is_accepted([] { plan_steps("{op: genetics.simulate, demography: model.yaml, length_bp: 1000}"); });
}

}  // namespace
}  // namespace kiln::fuzz
