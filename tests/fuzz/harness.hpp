// What the fuzz targets share. A target gives one input to a parser, which must take it or refuse it as bad
// input. Any other exception is a finding, as are crashes, hangs and large allocations.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace kiln::fuzz {

using Parse = void (*)(std::string_view input);

/// Those that are linked in, by name.
std::map<std::string, Parse>& targets();

/// Defines the target whose inputs lie in inputs/NAME. Its body sees the bytes as `input`.
#define KILN_FUZZ_TARGET(name)                                                       \
  void parse_##name(std::string_view input);                                         \
  const bool has_##name = kiln::fuzz::targets().emplace(#name, parse_##name).second; \
  void parse_##name(std::string_view input)

/// False if `action` refuses. All other exceptions pass.
bool is_accepted(const std::function<void()>& action);

/// For a parser that only sees what has passed a checksum, or whose callers word the refusal: any `Error` of
/// `action` becomes a refusal.
void refuse_on_error(const std::function<void()>& action);

/// For what must hold of every input that is accepted.
void require(bool condition, std::string_view what);

/// This process's own, under $TMPDIR.
const std::filesystem::path& folder();
/// Replaces a file in that folder.
std::filesystem::path write_input(const std::string& name, std::string_view content);

/// Cuts off, and returns, all before the first `separator`.
std::string_view take_until(std::string_view& input, std::string_view separator);

/// Whether a path in this text might lead to the machine's other files, on which no result may depend.
bool may_leave_folder(std::string_view text);

}  // namespace kiln::fuzz
