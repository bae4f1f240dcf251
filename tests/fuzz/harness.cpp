#include "fuzz/harness.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cerrno>

#include "core/scratch_folder.hpp"
#include "kiln/error.hpp"

namespace kiln::fuzz {

std::map<std::string, Parse>& targets() {
  static std::map<std::string, Parse> all;
  return all;
}

bool is_accepted(const std::function<void()>& action) {
  try {
    action();
    return true;
  } catch (const Error& error) {
    if (error.status() != Status::bad_input) throw;
    return false;
  }
}

void refuse_on_error(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    refuse("{}", error.what());
  }
}

void require(bool condition, std::string_view what) {
  if (!condition) fail("it should hold that {}", what);
}

const std::filesystem::path& folder() {
  static const ScratchFolder scratch;
  return scratch.path();
}

std::filesystem::path write_input(const std::string& name, std::string_view content) {
  std::filesystem::path path = folder() / name;
  const int file = ::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  const bool is_written = file >= 0 && ::write(file, content.data(), content.size()) == std::ssize(content);
  if (!is_written || ::close(file) != 0) fail("cannot write {}: {}", path.string(), system_message(errno));
  return path;
}

std::string_view take_until(std::string_view& input, std::string_view separator) {
  const std::string_view taken = input.substr(0, input.find(separator));
  input.remove_prefix(std::min(taken.size() + separator.size(), input.size()));
  return taken;
}

bool may_leave_folder(std::string_view text) {
  const auto starts_name = [](char slash, unsigned char next) { return slash == '/' && std::isalpha(next); };
  return std::ranges::adjacent_find(text, starts_name) != text.end();
}

}  // namespace kiln::fuzz
