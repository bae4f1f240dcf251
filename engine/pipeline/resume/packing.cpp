#include "pipeline/resume/packing.hpp"

#include <zlib.h>

#include <algorithm>

#include "core/files.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"

namespace kiln {
namespace {

constexpr std::string_view state_file_kind = "kiln progress ";
constexpr int state_file_version = 1;

std::string head_for(std::string_view packed) {
  return fmt::format("{}{}\n{:08x}\n", state_file_kind, state_file_version,
                     crc32_z(0, reinterpret_cast<const Bytef*>(packed.data()), packed.size()));
}

}  // namespace

void put_list(State& state, std::string_view name, const std::vector<std::string>& entries) {
  for (std::size_t i = 0; i < entries.size(); ++i) state.put_bytes(fmt::format("{}/{}", name, i), entries[i]);
}

std::vector<std::string> get_list(const State& state, std::string_view name) {
  std::vector<std::string> entries;
  const auto next = [&] { return fmt::format("{}/{}", name, entries.size()); };
  while (state.has(next())) entries.push_back(state.bytes(next()));
  return entries;
}

void write_state(const std::filesystem::path& path, const State& state) {
  const std::string packed = state.pack();
  write_file_atomically(path, head_for(packed) + packed);
}

std::optional<State> read_state(const std::filesystem::path& path) {
  if (std::error_code ignored; !std::filesystem::exists(path, ignored)) return std::nullopt;
  const std::string content = read_file(path);
  if (!content.starts_with(state_file_kind)) return std::nullopt;
  const std::string_view rest = std::string_view(content).substr(state_file_kind.size());
  if (const auto format = parse_int(rest.substr(0, rest.find('\n'))).value_or(0);
      format > state_file_version) {
    refuse("cannot resume: a later version of Kiln wrote {}, in format {}; use that version, or start afresh",
           path.string(), format);
  }
  const std::string_view packed =
      std::string_view(content).substr(std::min(head_for({}).size(), content.size()));
  if (!content.starts_with(head_for(packed))) return std::nullopt;
  return State::unpack(packed);
}

}  // namespace kiln
