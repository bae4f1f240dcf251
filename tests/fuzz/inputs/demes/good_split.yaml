time_units: years
generation_time: 2
doi: [x]
metadata: {a: [1, b]}
defaults: {epoch: {start_size: 10}, migration: {rate: 0.01}}
demes:
- {name: A, epochs: [{end_time: 40}]}
- {name: B, ancestors: [A], epochs: [{end_time: 20}, {end_size: 30}]}
- {name: C, ancestors: [A], epochs: [{end_size: 5, size_function: linear}]}
- {name: D, ancestors: [B, C], proportions: [0.5, 0.5], start_time: 10}
migrations:
- {demes: [B, C]}
- {source: D, dest: B, start_time: 8, end_time: 2}
pulses:
- {sources: [B], dest: C, time: 6, proportions: [0.1]}
