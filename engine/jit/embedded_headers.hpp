#pragma once

#include <map>
#include <string_view>

namespace kiln {

/// Text by name, such as "kiln/device/prelude.cuh".
using EmbeddedHeaders = std::map<std::string_view, std::string_view>;

/// All of include/kiln/device, as it was when this binary was built.
const EmbeddedHeaders& embedded_headers();

}  // namespace kiln
