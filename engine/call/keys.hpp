// Bytes that are equal only for equal things, and cheap to make. They mean nothing outside the process.
#pragma once

#include <string>

#include "call/call.hpp"

namespace kiln {

std::string key_of(const CallRequest& request);
/// Of the code that it compiles to. The facts of its request do not count.
std::string key_of(const Variant& variant, const Device& device);
/// Of the transform on this stream and this thread, which take turns at its workspace.
std::string key_of(const FftSpec& spec, std::uintptr_t stream);

}  // namespace kiln
