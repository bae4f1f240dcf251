#include "support/pipelines.hpp"

#include <sstream>

#include "core/files.hpp"
#include "core/system.hpp"
#include "device/cpu/cpu_device.hpp"
#include "pipeline/run.hpp"

namespace kiln::test {
namespace fs = std::filesystem;
namespace {

// Restores the working folder, from which output paths start.
class WorkingFolder {
 public:
  explicit WorkingFolder(const fs::path& folder) { fs::current_path(folder); }
  ~WorkingFolder() {
    std::error_code ignored;
    fs::current_path(earlier_, ignored);
  }

 private:
  fs::path earlier_ = fs::current_path();
};

// Each member has a device object of its own, and so its own cap on memory.
Device& device_of_member(const std::string& name, int member) {
  // Never destroyed: the driver may be gone by the time statics are.
  static auto& opened = *new std::map<std::pair<std::string, int>, std::unique_ptr<Device>>;
  auto& entry = opened[{name, member}];
  if (!entry) entry = open_device(name).device;
  return *entry;
}

Report run_once(Engine& engine, const PipelineRequest& request, const RunSettings& settings, bool resumes) {
  const Pipeline pipeline = load_pipeline(request, engine.registry());
  std::vector<Device*> members;
  members.reserve(settings.members);
  for (int member = 0; member < settings.members; ++member)
    members.push_back(&device_of_member(settings.device, member));
  return run_pipeline(engine, pipeline, members,
                      {.memory = settings.memory,
                       .slab_items = settings.slab_items,
                       .resume = resumes,
                       .small_array_bytes = settings.stores_in_memory ? 0 : RunOptions{}.small_array_bytes,
                       .poison = true,
                       .force_copies = settings.force_copies,
                       .keeps_stopping = settings.keeps_stopping,
                       .takes_previews = settings.takes_previews});
}

}  // namespace

std::vector<std::string> devices() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> listed;
    std::istringstream text(environment("KILN_TEST_DEVICES").value_or(""));
    for (std::string name; std::getline(text, name, ',');) listed.push_back(name);
    if (!listed.empty()) return listed;
    listed.emplace_back("cpu");
    if (device("auto").target().is_cuda()) listed.emplace_back("cuda");
    return listed;
  }();
  return names;
}

Device& device(const std::string& name) { return device_of_member(name, 0); }

bool has_barriers(const std::string& name) { return device(name).target().is_cuda() || cpu_has_fibers(); }

fs::path cache_folder() { return install_prefix() / "test-cache"; }

Report run_pipeline(const fs::path& pipeline, const RunSettings& settings) {
  auto plugin_path = settings.plugin_path;
  plugin_path.push_back(install_prefix() / "lib/kiln/plugins");
  Listener silent;
  Engine engine(silent, plugin_path, cache_folder());
  PipelineRequest request{pipeline, {}, device(settings.device).target()};
  for (const auto& [name, text] : settings.variables) request.settings.push_back({name, text});
  for (int stops = 0;;) {
    try {
      return run_once(engine, request, settings, settings.resumes || stops > 0);
    } catch (const Error& error) {
      if (!settings.keeps_stopping || error.status() != Status::interrupted || ++stops == settings.last_stop)
        throw;
      static_cast<void>(engine.take_warnings());
    }
  }
}

Report run_in_its_folder(const fs::path& pipeline, const RunSettings& settings) {
  const WorkingFolder working(pipeline.parent_path());
  return run_pipeline(pipeline, settings);
}

Report run_steps(const TempFolder& folder, const std::string& steps, const RunSettings& settings) {
  // A list in brackets must be indented under its key.
  const std::string head = steps.starts_with('[') ? "version: 1\nsteps:\n  " : "version: 1\nsteps:\n";
  return run_in_its_folder(folder.write("pipeline.yaml", head + steps), settings);
}

fs::path shipped_pipeline(const std::string& name) {
  return install_prefix() / "share/kiln/configs" / (name + ".yaml");
}

std::vector<std::string> step_ids(const Report& report) {
  std::vector<std::string> ids;
  ids.reserve(report.steps.size());
  for (const StepReport& step : report.steps) ids.push_back(step.id);
  return ids;
}

Value reported(const Report& report, const std::string& step, const std::string& name) {
  for (const StepReport& entry : report.steps) {
    const Value* value = find(entry.values, name);
    if (entry.id == step && value != nullptr) return *value;
  }
  fail("no step '{}' reported '{}'", step, name);
}

}  // namespace kiln::test
