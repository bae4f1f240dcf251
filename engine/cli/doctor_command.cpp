#include <functional>

#include "cli/commands.hpp"
#include "cli/terminal.hpp"
#include "core/files.hpp"
#include "core/system.hpp"
#include "crew/launcher.hpp"
#include "device/cpu/cpu_device.hpp"
#include "device/cuda/cuda_device.hpp"
#include "jit/compiler.hpp"
#include "jit/disk_cache.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"

namespace kiln::cli {
namespace {

// A part that is missing or broken is a finding, not a failure.
std::string finding(const std::function<std::string()>& examine) {
  try {
    return examine();
  } catch (const std::exception& error) {
    return fmt::format("not usable: {}", error.what());
  }
}

std::string examine_cache(const std::filesystem::path& folder) {
  if (folder.empty()) fail("there is no home folder; set KILN_CACHE_DIR");
  create_private_folder(folder);
  const auto probe = temporary_sibling(folder / "probe");
  write_file_atomically(probe, "");
  std::filesystem::remove(probe);
  return folder.string() + ", writable";
}

}  // namespace

void doctor(Engine& engine) {
  std::vector<std::vector<std::string>> rows = {
      {"Kiln", fmt::format("{} in {}", version(), install_prefix().string())}};
  for (const std::string& line : describe_cuda()) rows.push_back({"CUDA", line});
  rows.push_back({"NVRTC", finding([] { return make_nvrtc_compiler({})->describe(); })});
  rows.push_back({"CPU", fmt::format("{}, {} of memory free", open_cpu_device()->name(),
                                     format_bytes(available_host_bytes()))});
  if (!cpu_has_fibers())
    rows.push_back({"CPU", "built without Boost.Context, so kernels with barriers cannot run"});
  rows.push_back({"C++ compiler", finding([] { return make_host_compiler()->describe(); })});
  rows.push_back({"MPI", finding(describe_mpi)});
  rows.push_back({"--device auto", finding([] {
                    const OpenedDevice opened = open_device("auto");
                    return opened.device->id() + ": " + opened.reason;
                  })});
  rows.push_back({"cache", finding([&] { return examine_cache(engine.cache_folder()); })});
  for (Plugin& plugin : engine.registry().plugins()) {
    rows.push_back({"plugin " + plugin.name(), finding([&] {
                      plugin.load();
                      return fmt::format("{} in {}", plugin.manifest().version, plugin.folder().string());
                    })});
  }
  for (const auto& folder : engine.registry().empty_folders())
    rows.push_back({"plugin path", "no plugin in " + folder.string()});
  print_table(rows);
}

}  // namespace kiln::cli
