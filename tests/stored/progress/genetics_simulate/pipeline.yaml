version: 1
steps:
  - op: genetics.simulate
    individuals: 4
    generations: 6
    length_bp: 1000
    mutation_rate: 1e-3
    recombination_rate: 1e-3
    round_generations: 2
    record_every: 3
    replicates: 6
    macros: {KERNEL: resident}
  - {op: genetics.write_records, path: summary.tsv}
  - {op: genetics.plot_series, inputs: {series: simulate.series}, path: series.png, statistics: [pi]}
