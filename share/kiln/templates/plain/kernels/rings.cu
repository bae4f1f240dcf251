extern "C" __global__ void rings(float* image, int rows, int columns) {
  const long long column = blockIdx.x * blockDim.x + threadIdx.x;
  const long long row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= rows || column >= columns) return;
  const float radius = hypotf(row - 0.5f * rows, column - 0.5f * columns);
  image[row * columns + column] = 0.5f + 0.5f * cosf(0.25f * radius);
}
