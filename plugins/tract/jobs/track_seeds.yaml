summary: Places seed points in the voxels of a mask.
source: kernels/track/seeds.cu
entry: place_seeds
args: [seeding, rules, first_seed, count, seeds]
block: [256]
grid: ["ceil_div(count, 256)"]
