/// `sites` has a row of `site_words` for each column, and `members` one that marks the population.
extern "C" __global__ void __launch_bounds__(BLOCK)
    count_alleles(const uint64_t* __restrict__ sites, const uint64_t* __restrict__ members, int* counts,
                  long long columns, long long site_words) {
  const long long column = static_cast<long long>(blockIdx.x) * BLOCK + threadIdx.x;
  if (column >= columns) return;
  int count = 0;
  for (long long i = 0; i < site_words; ++i) count += __popcll(sites[column * site_words + i] & members[i]);
  counts[column] = count;
}
