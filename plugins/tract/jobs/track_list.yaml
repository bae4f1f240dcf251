summary: Lists a streamline for each peak of each seed point.
source: kernels/track/seeds.cu
entry: list_streamlines
args: [seeds, peaks, max_peaks, offsets, count, streamlines]
block: [256]
grid: ["ceil_div(count, 256)"]
