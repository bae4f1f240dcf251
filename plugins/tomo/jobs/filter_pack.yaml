summary: Pairs the angles of a sinogram as padded complex lines, and repairs samples that are not finite.
kernels:
  library:
    summary: Leaves the lines in memory, for the FFT library, filter_multiply and filter_unpack. Takes any width.
    source: kernels/filter_pack.cu
    entry: filter_pack
    args: [sinogram, lines, repairs, first_line, angles, rows, width, length, pad_with_edge, counted_begin,
           counted_end, extensions]
    macros:
      LINE_THREADS: {values: [1, 128, 256, 512], default: 256, summary: Threads that share a line.}
      LINE_VECTOR: {values: [1, 2], default: 1, summary: Columns that a thread moves at once.}
    constraints: ["columns % LINE_VECTOR == 0"]
    block: [LINE_THREADS]
    grid: [line_count]
  fused:
    summary: Does the whole filter, and any flat-field correction, in registers and shared memory.
    source: kernels/filter_fused.cu
    entry: filter_fused
    args: [sinogram, offsets, gains, filtered, peaks, response, twiddles, twiddles, repairs, angles, rows, width,
           pad_with_edge, counted_begin, counted_end, extensions]
    macros:
      FFT_POINTS: {values: [16, 32], default: 16, summary: "Elements of a line in each thread, and the radix."}
      TWIDDLE_STEP:
        values: [1, 4]
        default: 4
        summary: 1 loads every twiddle factor; 4 loads about a third, and multiplies them to get the others.
      POINT_REGISTERS:
        values: [4, 5, 8]
        default: 4
        summary: Registers that a thread may take for each of its elements. Fewer let more blocks run at once.
    constraints: ["LENGTH >= 2 * FFT_POINTS", "LENGTH <= 16384"]
    block: [LENGTH / FFT_POINTS]
    grid: [line_count]
    shared_bytes: 8 * (LENGTH + LENGTH / FFT_POINTS)
reference: {KERNEL: library}
shipped:
  # Lines of 8192 take 68 KiB of shared memory and those of 16384 take 132 KiB, which not every GPU has.
  sm_80: [{KERNEL: fused, FFT_POINTS: 32, when: LENGTH >= 8192}]
  sm_86: [{KERNEL: fused, FFT_POINTS: 32, when: LENGTH == 8192}]
  sm_89: [{KERNEL: fused, FFT_POINTS: 32, when: LENGTH == 8192}]
  sm_90: [{KERNEL: fused, FFT_POINTS: 32, when: LENGTH >= 8192}]
  cuda:
    - {KERNEL: fused, when: LENGTH <= 4096}
    - {KERNEL: library, LINE_THREADS: 256, LINE_VECTOR: 2}
    - {KERNEL: library, LINE_THREADS: 256, LINE_VECTOR: 1}
  cpu: [{KERNEL: library, LINE_THREADS: 1, LINE_VECTOR: 1}]
