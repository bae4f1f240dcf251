extern "C" __global__ void stray(const float* image, float* result) { result[1LL << 40] = image[0]; }
