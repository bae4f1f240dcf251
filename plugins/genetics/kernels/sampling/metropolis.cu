// The pipeline's file defines log_likelihood, and so comes first.
#include MODEL_SOURCE

#include "chains.cuh"
