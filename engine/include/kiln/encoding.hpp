#pragma once

#include <string>

namespace kiln {

/// A text file's bytes without a byte order mark, with "\n" for line ends, and from UTF-16 turned into UTF-8.
/// Refuses binary data, calling it `name`.
std::string decode_text(std::string bytes, const std::string& name);

}  // namespace kiln
