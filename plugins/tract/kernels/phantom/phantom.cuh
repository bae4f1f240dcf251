// What the host and the phantom's kernel agree on. Both include this file.
#pragma once

namespace tract {

struct Phantom {
  int shape[3];
  int volumes;
  float noise;
  unsigned long long random_seed;
};

}  // namespace tract
