#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "jit/jit.hpp"
#include "plugin/registry.hpp"

namespace kiln {

struct Progress {
  std::string label;
  std::string unit;
  std::int64_t done = 0;
  std::int64_t total = 0;
};

/// How a front end hears from the engine. The engine calls one function at a time, from any thread.
class Listener {
 public:
  virtual ~Listener() = default;
  virtual void warning(const std::string& /*message*/) {}
  virtual void note(const std::string& /*message*/) {}
  virtual void progress(const Progress& /*progress*/) {}
  /// Asked often, from several threads at once.
  [[nodiscard]] virtual bool is_interrupted() const { return false; }
};

/// What lasts from one pipeline to the next: plugins, compiled kernels, and the way to the user.
class Engine {
 public:
  Engine(Listener& listener, const std::vector<std::filesystem::path>& plugin_path,
         std::filesystem::path cache_folder);

  [[nodiscard]] Registry& registry() { return registry_; }
  [[nodiscard]] Jit& jit() { return jit_; }
  [[nodiscard]] const std::filesystem::path& cache_folder() const { return cache_folder_; }

  /// Passes each distinct warning on, and keeps it for the report.
  void warn(const std::string& message);
  std::vector<std::string> take_warnings();
  void note(const std::string& message);
  void progress(const Progress& progress);
  [[nodiscard]] bool is_interrupted() const { return listener_.is_interrupted(); }
  void throw_if_interrupted() const;

 private:
  Listener& listener_;
  std::mutex mutex_;
  std::vector<std::string> warnings_;
  std::filesystem::path cache_folder_;
  Registry registry_;
  Jit jit_;
};

}  // namespace kiln
