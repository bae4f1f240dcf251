#include <cstdlib>
#include <kiln/plugin.hpp>

KILN_EXPORT const KilnHandshake* kiln_handshake() {
  static const KilnHandshake handshake{sizeof(KilnHandshake), 999, kiln::cxx_abi};
  return &handshake;
}

KILN_EXPORT void kiln_register() { std::abort(); }
