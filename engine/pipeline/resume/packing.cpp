#include "pipeline/resume/packing.hpp"

#include <zlib.h>

#include "core/files.hpp"
#include "kiln/error.hpp"

namespace kiln {
namespace {

constexpr std::string_view state_file_kind = "kiln progress ";
constexpr std::string_view state_file_head = "kiln progress 1\n";

std::string checksum_line(std::string_view packed) {
  return fmt::format("{:08x}\n", crc32_z(0, reinterpret_cast<const Bytef*>(packed.data()), packed.size()));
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
  write_file_atomically(path, std::string(state_file_head) + checksum_line(packed) + packed);
}

std::optional<State> read_state(const std::filesystem::path& path) {
  if (std::error_code ignored; !std::filesystem::exists(path, ignored)) return std::nullopt;
  const std::string content = read_file(path);
  const std::size_t body = state_file_head.size() + checksum_line({}).size();
  if (content.size() < body || !content.starts_with(state_file_kind)) return std::nullopt;
  if (!content.starts_with(state_file_head))
    refuse("cannot resume: a later version of Kiln wrote {}; use that one, or leave out --resume",
           path.string());
  const std::string_view packed = std::string_view(content).substr(body);
  if (!content.starts_with(std::string(state_file_head) + checksum_line(packed))) return std::nullopt;
  return State::unpack(packed);
}

}  // namespace kiln
