summary: Sorts each column by merging, with ties in the order of the angles.
source: kernels/stripes/sort.cu
entry: stripes_sort
args: [batch, values, ranks, sort_space]
macros:
  SORT_THREADS: {values: [1, 64, 128, 256, 512, 1024], default: 512, summary: Threads that share a column.}
  SORT_ITEMS: {values: [5, 9, 13, 17], default: 5, summary: Samples that a thread sorts or merges at a time.}
  SORT_IN_SHARED: {values: [false, true], summary: "Work in shared memory, which takes 16 bytes an angle."}
constraints: ["!SORT_IN_SHARED || 16 * angles <= 227 * 1024"]
block: [SORT_THREADS]
grid: ["SORT_IN_SHARED ? rows * columns : min(rows * columns, sort_spaces)"]
shared_bytes: "SORT_IN_SHARED ? 16 * angles : 48 * 1024"
shipped:
  # Beyond 48 KiB, what a block may have depends on the GPU.
  sm_80:
    - &medium {SORT_IN_SHARED: true, SORT_THREADS: 256, SORT_ITEMS: 17, when: angles > 3072 && angles <= 4352}
    - {SORT_IN_SHARED: true, SORT_ITEMS: 17, when: angles > 3072 && angles <= 10000}
  sm_86: &of_99_kib [*medium, {SORT_IN_SHARED: true, SORT_ITEMS: 13, when: angles > 3072 && angles <= 6300}]
  sm_89: *of_99_kib
  sm_90:
    - *medium
    - {SORT_IN_SHARED: true, SORT_ITEMS: 17, when: angles > 3072 && angles <= 8704}
    - {SORT_IN_SHARED: true, SORT_THREADS: 1024, SORT_ITEMS: 17, when: angles > 3072}
  cuda:
    - {SORT_IN_SHARED: true, SORT_THREADS: 64, SORT_ITEMS: 9, when: angles <= 576}
    - {SORT_IN_SHARED: true, SORT_THREADS: 128, SORT_ITEMS: 9, when: angles <= 1152}
    - {SORT_IN_SHARED: true, SORT_THREADS: 128, SORT_ITEMS: 17, when: angles <= 2176}
    - {SORT_IN_SHARED: true, SORT_THREADS: 256, SORT_ITEMS: 13, when: angles <= 3072}
  cpu: [{SORT_IN_SHARED: true, SORT_THREADS: 1, SORT_ITEMS: 9}, {SORT_THREADS: 1, SORT_ITEMS: 9}]
