summary: Check a Demes model, and write it with every default filled in.
description: >
  The result is the specification's machine data model, which Kiln and other programs read as a Demes file again.
  The step reports the numbers of `demes`, `migrations` and `pulses`.
params:
  model: {type: input_path, summary: "The model, in YAML or JSON."}
  path: {type: output_path, summary: The JSON file to write.}
  in_generations: {type: bool, default: false, summary: Divide all times by the generation time.}
