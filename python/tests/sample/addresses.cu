extern "C" __global__ void addresses(const float* image, float* copy, long long* places, long long count) {
  for (long long i = 0; i < count; ++i) copy[i] = image[i];
  places[0] = reinterpret_cast<long long>(image);
  places[1] = reinterpret_cast<long long>(copy);
}
