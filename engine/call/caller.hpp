#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "call/call.hpp"
#include "call/recent.hpp"
#include "pipeline/engine.hpp"

namespace kiln {

/// Plans calls, and keeps the plugins, devices, plans and kernels for the next ones. Safe across threads. It
/// outlives its plans.
class Caller {
 public:
  Caller(const std::vector<std::filesystem::path>& plugin_path, std::filesystem::path cache_folder);

  [[nodiscard]] std::vector<std::string> plugin_names();
  /// Refuses an unknown or bad plugin.
  const Manifest& manifest(const std::string& plugin);
  /// For "auto", "cpu", "cuda" or "cuda:N".
  std::shared_ptr<Device> device(const std::string& request) { return open(request)->device; }

  /// The plan of an equal request, or null. It never takes long.
  std::shared_ptr<const CallPlan> find(const CallRequest& request);
  /// Also compiles. Plans that read or write files are not kept, since files change.
  std::shared_ptr<const CallPlan> plan(const CallRequest& request);

  /// Forgets plans and kernels, and hands the devices' idle memory back.
  void release_memory();

 private:
  std::shared_ptr<DeviceStock> open(const std::string& request);
  Registry::Found find_operation(const std::string& name);
  std::vector<CallKernel> load(const PlannedStep& step, Device& device);

  Listener silent_;
  Engine engine_;
  std::mutex mutex_;                                             // For the registry and the devices.
  std::map<std::string, std::shared_ptr<DeviceStock>> devices_;  // By request, and by id.
  Recent<const Function> kernels_{256};
  Recent<const CallPlan> plans_{256};
};

}  // namespace kiln
