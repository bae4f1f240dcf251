# Checks a demographic model in the Demes format, and writes it with every default filled in:
#
#   kiln run genetics_demes --set model=out_of_africa.yaml --set output=resolved.json
#
# A model that the specification forbids is refused with its line and the cause. `kiln check` does that alone.
version: 1
summary: Check a Demes model and write its fully resolved form.
vars:
  model: null # YAML or JSON
  output: resolved.json
  in_generations: false # true divides all times by the generation time, as a simulation does
steps:
  - id: demes
    op: genetics.resolve_demes
    model: ${model}
    in_generations: ${in_generations}
    path: ${output}
