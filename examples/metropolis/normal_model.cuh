// Independent normal observations, with flat priors on the mean and on the logarithm of sigma.
__device__ double log_likelihood(const double* parameters, const double* data, long long size) {
  const double mean = parameters[0];
  const double sigma = parameters[1];
  double squares = 0;
  for (long long i = 0; i < size; ++i) squares += (data[i] - mean) * (data[i] - mean);
  return -(size + 1) * log(sigma) - squares / (2 * sigma * sigma);
}
