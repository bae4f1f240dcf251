summary: Queues a streamline for each peak of each seed point.
source: kernels/track/seeds.cu
entry: list_streamlines
args: [starts, max_peaks, places, turns, streamlines]
block: [256]
grid: ["ceil_div(count, 256)"]
