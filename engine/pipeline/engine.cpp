#include "pipeline/engine.hpp"

#include <utility>

#include "core/interrupt.hpp"
#include "core/named.hpp"

namespace kiln {

Engine::Engine(Listener& listener, const std::vector<std::filesystem::path>& plugin_path,
               std::filesystem::path cache_folder)
    : listener_(listener),
      cache_folder_(std::move(cache_folder)),
      registry_(plugin_path),
      jit_(cache_folder_, [this](const std::string& message) { warn(message); }) {}

void Engine::warn(const std::string& message) {
  const std::lock_guard lock(mutex_);
  if (contains(warnings_, message)) return;
  warnings_.push_back(message);
  listener_.warning(message);
}

std::vector<std::string> Engine::take_warnings() {
  const std::lock_guard lock(mutex_);
  return std::exchange(warnings_, {});
}

void Engine::note(const std::string& message) {
  const std::lock_guard lock(mutex_);
  listener_.note(message);
}

void Engine::progress(const Progress& progress) {
  const std::lock_guard lock(mutex_);
  listener_.progress(progress);
}

void Engine::throw_if_interrupted() const {
  if (is_interrupted()) throw_interrupted();
}

}  // namespace kiln
