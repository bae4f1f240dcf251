summary: Simulate Wright-Fisher populations forward in time, without rescaling.
description: >
  Diploid hermaphrodites in discrete generations. Each offspring draws two parents in proportion to fitness, which is
  a product over sites of 1, 1 + hs or 1 + s, and over the trait. Results depend on `random_seed` and the model alone:
  not on the device, the variant or the number of replicates. docs/genetics.md has the model and the statistics.
inputs:
  haplotypes: {dtype: uint32, rank: 3, optional: true, summary: "The founders, phased. Without them nothing varies at first."}
  sites: {dtype: int64, rank: 2, optional: true, summary: The founders' sites.}
outputs:
  summary: {dtype: float64, rank: 2, summary: "The last generation, as (replicate, statistic)."}
  series: {dtype: float64, rank: 3, summary: "The recorded generations, as (replicate, record, statistic)."}
  haplotypes: {dtype: uint32, rank: 3, optional: true, summary: The sample from the first replicate's last generation.}
  sites: {dtype: int64, rank: 2, optional: true, summary: The sample's sites.}
params:
  individuals: {type: int32, optional: true, min: 1, max: 100000000, summary: The constant size; by default the founders'.}
  generations: {type: int32, optional: true, min: 1, max: 1000000000, summary: The rounds of reproduction.}
  demography: {type: input_path, optional: true, summary: "A demes model, in place of `individuals` and `generations`."}
  burn_in:
    type: int32
    optional: true
    min: 0
    max: 1000000000
    unit: generations
    summary: The time before the model's oldest event; by default 10 times the size then, or 0 with founders.
  length_bp:
    type: [int64, list(int64)]
    optional: true
    summary: Each chromosome's length; by default the span of the founders' sites, or else of the map.
  start_bp: {type: int64, default: 1, min: 0, max: 1000000000000, summary: The position at which `length_bp` starts.}
  chromosomes: {type: int32, optional: true, min: 1, max: 1000000, summary: "Their number, if all have one length."}
  recombination_rate: {type: float64, optional: true, min: 0, max: 1, unit: 1/base/gamete, summary: A uniform rate.}
  genetic_map: {type: input_path, optional: true, summary: "A HapMap or PLINK map, which takes the rate's place."}
  mutation_rate: {type: float64, default: 0, min: 0, max: 1, unit: 1/base/gamete, summary: Over all classes.}
  mutation_classes:
    type: any
    optional: true
    summary: >-
      A list of {fraction, s, h, effect_sd}; one neutral class by default. s is a number or {gamma_mean, gamma_shape},
      h is 0.5 by default, and effect_sd is the spread of a copy's normal effect on the trait.
  founder_classes: {type: any, optional: true, summary: "The same for the founders' sites, which are neutral by default."}
  effects: {type: input_path, optional: true, summary: "The founders' effects on the trait, in place of drawn ones."}
  effects_column: {type: string, default: effect, summary: Its column that holds them.}
  environmental_variance: {type: float64, optional: true, min: 0, summary: Of the trait; 0 by default.}
  heritability: {type: float64, optional: true, min: 0.000001, max: 1, summary: Sets that variance from the founders'.}
  selection: {type: string, default: none, choices: [none, gaussian, quadratic, truncation], summary: On the trait.}
  optimum: {type: float64, default: 0, summary: "The best phenotype, measured from the founders' mean."}
  width:
    type: float64
    optional: true
    summary: At a distance d from the optimum, fitness is exp(-d^2 / (2 width^2)), or max(0, 1 - d^2 / width^2).
  kept_fraction: {type: float64, optional: true, min: 0, max: 1, summary: The share of each deme that truncation lets breed.}
  replicates: {type: int32, default: 1, min: 1, summary: Independent runs from the same founders.}
  random_seed: {type: int64, default: 0, summary: Chooses every draw.}
  record_every: {type: int32, optional: true, min: 1, unit: generations, summary: The series' interval; unset for none.}
  sample_size: {type: int32, default: 0, min: 0, summary: "Individuals to put out from each deme, or all that it has."}
  expected_sites:
    type: int32
    optional: true
    min: 1
    max: 1000000000
    summary: The sites that memory is planned for, in place of the estimate. The matrix grows past them as needed.
  round_generations:
    type: int32
    optional: true
    min: 1
    max: 64
    summary: Generations between two renewals of the columns. It changes speed and memory, and no result.
jobs: [breed, upkeep]
