#include "kiln/state.hpp"

#include <cstdint>

#include "kiln/error.hpp"

namespace kiln {
namespace {

void append_block(std::string& packed, std::string_view block) {
  const std::uint64_t size = block.size();
  packed.append(reinterpret_cast<const char*>(&size), sizeof size).append(block);
}

std::string_view take_bytes(std::string_view& packed, std::size_t size) {
  if (size > packed.size()) fail("a saved state is cut short");
  const std::string_view taken = packed.substr(0, size);
  packed.remove_prefix(size);
  return taken;
}

std::string_view take_block(std::string_view& packed) {
  std::uint64_t size = 0;
  std::memcpy(&size, take_bytes(packed, sizeof size).data(), sizeof size);
  return take_bytes(packed, size);
}

}  // namespace

void State::put_bytes(std::string_view name, std::string bytes) {
  entries_.insert_or_assign(std::string(name), std::move(bytes));
}

const std::string& State::bytes(std::string_view name) const {
  const auto entry = entries_.find(name);
  if (entry == entries_.end()) fail("a saved state lacks '{}'", name);
  return entry->second;
}

const std::string& State::bytes(std::string_view name, std::size_t size) const {
  const std::string& content = bytes(name);
  if (content.size() != size) fail("'{}' of a saved state has {} bytes, not {}", name, content.size(), size);
  return content;
}

std::string State::pack() const {
  std::string packed;
  for (const auto& [name, content] : entries_) {
    append_block(packed, name);
    append_block(packed, content);
  }
  return packed;
}

State State::unpack(std::string_view packed) {
  State state;
  while (!packed.empty()) {
    const std::string_view name = take_block(packed);
    state.put_bytes(name, std::string(take_block(packed)));
  }
  return state;
}

}  // namespace kiln
