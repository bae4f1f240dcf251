// The weighted least-squares fit of a diffusion tensor. It is in double precision, because the weights of one
// voxel can span many orders of magnitude.
#pragma once

#include "voxels.cuh"

namespace tract {

constexpr int unrolled_volumes = UNROLL;

struct Terms {
  double at[tensor_terms];
};

__device__ inline double dot(const double* row, const Terms& terms) {
  double sum = 0;
#pragma unroll
  for (int i = 0; i < tensor_terms; ++i) sum += row[i] * terms.at[i];
  return sum;
}

/// Gaussian elimination on the upper triangle. An unknown that the equations leave open becomes zero.
__device__ inline Terms solve(Terms (&matrix)[tensor_terms], Terms right) {
  double reciprocal[tensor_terms];
#pragma unroll
  for (int i = 0; i < tensor_terms; ++i) reciprocal[i] = 1e-13 * matrix[i].at[i];
#pragma unroll
  for (int i = 0; i < tensor_terms; ++i) {
    reciprocal[i] = matrix[i].at[i] > reciprocal[i] ? 1 / matrix[i].at[i] : 0;
#pragma unroll
    for (int row = i + 1; row < tensor_terms; ++row) {
      const double factor = matrix[i].at[row] * reciprocal[i];
      right.at[row] -= factor * right.at[i];
#pragma unroll
      for (int j = row; j < tensor_terms; ++j) matrix[row].at[j] -= factor * matrix[i].at[j];
    }
  }
#pragma unroll
  for (int i = tensor_terms - 1; i >= 0; --i) {
#pragma unroll
    for (int j = i + 1; j < tensor_terms; ++j) right.at[i] -= matrix[i].at[j] * right.at[j];
    right.at[i] *= reciprocal[i];
  }
  return right;
}

__device__ inline float log_signal(float sample, float min_signal) { return logf(fmaxf(sample, min_signal)); }

/// `design` and `inverse`, the transpose of its least-squares inverse, have a row for each volume. The
/// weights are the squares of the signals that the plain fit predicts.
__device__ inline Terms fit_tensor(const float* __restrict__ samples, int volumes,
                                   const double* __restrict__ design, const double* __restrict__ inverse,
                                   float min_signal) {
  Terms plain = {};
#pragma unroll unrolled_volumes
  for (int volume = 0; volume < volumes; ++volume) {
    const double value = log_signal(samples[volume], min_signal);
#pragma unroll
    for (int i = 0; i < tensor_terms; ++i) plain.at[i] += inverse[volume * tensor_terms + i] * value;
  }
  // With no signal to decay, there is nothing to fit.
  if (plain.at[tensor_terms - 1] < logf(min_signal) + 1e-3f) return {};

  Terms normal[tensor_terms] = {};
  Terms right = {};
#pragma unroll unrolled_volumes
  for (int volume = 0; volume < volumes; ++volume) {
    const double* row = design + volume * tensor_terms;
    const double predicted = dot(row, plain);
    const double residual = log_signal(samples[volume], min_signal) - predicted;
    const double root = expf(fminf(static_cast<float>(predicted - plain.at[tensor_terms - 1]), 80.0f));
#pragma unroll
    for (int i = 0; i < tensor_terms; ++i) {
      const double weighted = root * root * row[i];
      right.at[i] += weighted * residual;
#pragma unroll
      for (int j = i; j < tensor_terms; ++j) normal[i].at[j] += weighted * row[j];
    }
  }
  const Terms correction = solve(normal, right);
#pragma unroll
  for (int i = 0; i < tensor_terms; ++i) plain.at[i] += correction.at[i];
  return plain;
}

/// The largest first, as the roots of the characteristic cubic.
__device__ inline double3 eigenvalues_of(const Terms& tensor) {
  const double mean = (tensor.at[0] + tensor.at[1] + tensor.at[2]) / 3;
  const double xx = tensor.at[0] - mean, yy = tensor.at[1] - mean, zz = tensor.at[2] - mean;
  const double xy = tensor.at[3], xz = tensor.at[4], yz = tensor.at[5];
  const double spread = sqrt((xx * xx + yy * yy + zz * zz + 2 * (xy * xy + xz * xz + yz * yz)) / 6);
  const double determinant = xx * (yy * zz - yz * yz) - xy * (xy * zz - yz * xz) + xz * (xy * yz - yy * xz);
  const double cube = 2 * spread * spread * spread;
  const double cosine = cos(acos(cube > 0 ? fmax(-1.0, fmin(1.0, determinant / cube)) : 0.0) / 3);
  const double gap = sqrt(3 * (1 - cosine * cosine));
  return make_double3(mean + 2 * spread * cosine, mean + spread * (gap - cosine),
                      mean - spread * (gap + cosine));
}

/// A unit eigenvector: the longest column of the adjugate of `tensor - eigenvalue`. Zero if there is no one.
__device__ inline double3 eigenvector_of(const Terms& tensor, double eigenvalue) {
  const double xx = tensor.at[0] - eigenvalue, yy = tensor.at[1] - eigenvalue, zz = tensor.at[2] - eigenvalue;
  const double xy = tensor.at[3], xz = tensor.at[4], yz = tensor.at[5];
  const double3 diagonal = make_double3(yy * zz - yz * yz, xx * zz - xz * xz, xx * yy - xy * xy);
  const double3 off = make_double3(xy * xz - xx * yz, xy * yz - yy * xz, xz * yz - zz * xy);
  double3 column = make_double3(diagonal.x, off.z, off.y);
  if (diagonal.y > diagonal.x) column = make_double3(off.z, diagonal.y, off.x);
  if (diagonal.z > fmax(diagonal.x, diagonal.y)) column = make_double3(off.y, off.x, diagonal.z);
  const double length = sqrt(column.x * column.x + column.y * column.y + column.z * column.z);
  const double scale = length > 0 ? 1 / length : 0;
  return make_double3(column.x * scale, column.y * scale, column.z * scale);
}

/// Of eigenvalues that are not all zero.
__device__ inline float anisotropy_of(double3 values) {
  const double a = values.x - values.y, b = values.y - values.z, c = values.z - values.x;
  return sqrt(0.5 * (a * a + b * b + c * c) /
              (values.x * values.x + values.y * values.y + values.z * values.z));
}

}  // namespace tract
