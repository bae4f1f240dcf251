__device__ inline double half_of(double value) { return value / 2; }
