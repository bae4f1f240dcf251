#include "kiln/device_state.hpp"

#include <string>
#include <utility>

namespace kiln {

void save_memory(Context& context, State& state, std::string_view name, const void* device,
                 std::size_t bytes) {
  std::string content(bytes, '\0');
  if (bytes > 0) context.download(content.data(), device, bytes);
  state.put_bytes(name, std::move(content));
}

void restore_memory(Context& context, const State& state, std::string_view name, void* device,
                    std::size_t bytes) {
  const std::string& content = state.bytes(name, bytes);
  if (bytes > 0) context.upload(device, content.data(), bytes);
}

}  // namespace kiln
