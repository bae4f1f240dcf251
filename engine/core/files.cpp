#include "core/files.hpp"

#include <dlfcn.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <random>
#include <system_error>

#include "kiln/error.hpp"
#include "kiln/text.hpp"

namespace kiln {
namespace fs = std::filesystem;

std::string system_message(int error_number) { return std::generic_category().message(error_number); }

std::string read_file(const fs::path& path, std::size_t most_bytes) {
  const auto close = [](std::FILE* file) { static_cast<void>(std::fclose(file)); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rbe"), close);
  if (!file) refuse("{}: {}", path.string(), system_message(errno));
  std::string content;
  std::array<char, 1 << 16> chunk;
  while (const std::size_t count = std::fread(chunk.data(), 1, chunk.size(), file.get())) {
    content.append(chunk.data(), count);
    if (content.size() > most_bytes)
      refuse("{}: the file is too large; the limit is {}", path.string(), format_bytes(most_bytes));
  }
  if (std::ferror(file.get()) != 0) refuse("{}: {}", path.string(), system_message(errno));
  return content;
}

fs::path temporary_sibling(const fs::path& path) {
  std::random_device random;
  return path.parent_path() /
         fmt::format(".kiln-partial-{:08x}{:08x}{}", random(), random(), path.extension().string());
}

void write_file_atomically(const fs::path& path, std::string_view content) {
  const fs::path temporary = temporary_sibling(path);
  std::FILE* file = std::fopen(temporary.c_str(), "wbxe");
  if (file == nullptr) fail("cannot write {}: {}", path.string(), system_message(errno));
  const bool written = std::fwrite(content.data(), 1, content.size(), file) == content.size();
  const bool closed = std::fclose(file) == 0;
  if (written && closed && std::rename(temporary.c_str(), path.c_str()) == 0) return;
  const int cause = errno;
  std::error_code ignored;
  fs::remove(temporary, ignored);
  fail("cannot write {}: {}", path.string(), system_message(cause));
}

const fs::path& install_prefix() {
  // This library, unlike the running program, is in the prefix even when another program embeds the engine.
  static const fs::path prefix = [] {
    Dl_info library{};
    if (dladdr(reinterpret_cast<void*>(&install_prefix), &library) == 0) fail("cannot locate Kiln's library");
    return fs::canonical(library.dli_fname).parent_path().parent_path();
  }();
  return prefix;
}

}  // namespace kiln
