#pragma once

#include <map>
#include <string>

#include "jit/compile_request.hpp"

namespace kiln {

/// A macro that is an absolute path is not defined; it stands for that file in `#include NAME`.
bool names_source_file(const Value& macro);

/// Each macro's value as C++ source. Refuses a name or value that could be more than a constant or a type.
std::map<std::string, std::string> render_macros(const CompileRequest& request);

/// For people: "BLOCK=256 MODE=fast".
std::string describe_macros(const Value::Map& macros);

}  // namespace kiln
