version: 1
steps:
  - {op: genetics.fit_sfs, spectrum_table: spectrum.txt, chains: 2, iterations: 700, burn_in: 300, thin: 10}
  - {op: io.write, path: trace.npy}
