#include "kiln/encoding.hpp"

#include <iconv.h>

#include <cstdint>

#include "kiln/error.hpp"

namespace kiln {
namespace {

std::string from_utf16(std::string bytes, const std::string& name) {
  std::string text(2 * bytes.size(), '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(converter) == -1)
    fail("cannot read {}: this system lacks UTF-16", name);
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  if (in_left != 0) refuse("{} starts as UTF-16 text, but does not go on as such", name);
  text.resize(text.size() - out_left);
  return text;
}

}  // namespace

std::string decode_text(std::string bytes, const std::string& name) {
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) bytes = from_utf16(bytes, name);
  if (bytes.find('\0') != std::string::npos) refuse("{} is not a text file; save it as UTF-8", name);
  std::string text;
  text.reserve(bytes.size());
  for (std::size_t i = bytes.starts_with("\ufeff") ? 3 : 0; i < bytes.size(); ++i) {
    if (bytes[i] == '\r' && bytes[i + 1] == '\n') continue;
    text += bytes[i] == '\r' ? '\n' : bytes[i];
  }
  return text;
}

}  // namespace kiln
