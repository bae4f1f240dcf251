#pragma once

#include "core/files.hpp"

namespace kiln::test {

/// The folder of the probe plugin and the examples.
inline std::filesystem::path test_plugins() { return install_prefix() / "lib/kiln/test-plugins"; }

}  // namespace kiln::test
