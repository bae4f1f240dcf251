#pragma once

#include "plugin/manifest.hpp"
#include "support/fixtures.hpp"

namespace kiln::test {

/// Reads `text` as the manifest of a plugin in `folder` that has the kernel file k.cu.
inline Manifest manifest_of(const TempFolder& folder, const std::string& text) {
  folder.write("k.cu", "");
  return read_manifest(folder.write("plugin.yaml", text));
}

}  // namespace kiln::test
