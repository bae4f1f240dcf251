#include "cli/devices.hpp"

#include <unistd.h>

#include <algorithm>
#include <set>

#include "core/system.hpp"
#include "device/choice.hpp"
#include "kiln/error.hpp"
#include "kiln/state.hpp"

namespace kiln::cli {
namespace {

State description_of(const OpenedDevice& opened, const std::string& owner) {
  const Device& device = *opened.device;
  const bool is_fallback = !device.target().is_cuda() && !opened.reason.empty();
  State description;
  description.put_bytes("target", device.target().to_string());
  description.put_bytes("hardware", hardware_of(device));
  description.put_bytes("text", fmt::format("{} ({}){}{}", device.id(), device.name(), owner,
                                            is_fallback ? ", since " + opened.reason + "," : ""));
  return description;
}

// One plan serves all, and another architecture would need other variants.
void require_one_architecture(const std::vector<State>& descriptions) {
  const State& first = descriptions[0];
  for (const State& other : descriptions) {
    if (other.bytes("target") == first.bytes("target")) continue;
    refuse(
        "devices that share work need one architecture, but {} is {} and {} is {}; choose others with "
        "--device "
        "or CUDA_VISIBLE_DEVICES, or ask for nodes of one kind",
        first.bytes("text"), first.bytes("target"), other.bytes("text"), other.bytes("target"));
  }
}

Devices open_all(Engine& engine, const std::string& request) {
  Devices devices;
  std::vector<State> descriptions;
  for (const std::string& entry : split_device_list(request)) {
    OpenedDevice opened = open_device(entry);
    if (!opened.reason.empty())
      engine.note(
          fmt::format("device: {} ({}): {}", opened.device->id(), opened.device->name(), opened.reason));
    descriptions.push_back(description_of(opened, ""));
    devices.push_back(std::move(opened.device));
  }
  require_one_architecture(descriptions);
  return devices;
}

void warn_if_confined(Engine& engine, std::int64_t ranks_on_node) {
  const int cores = usable_cores();
  const long node_cores = sysconf(_SC_NPROCESSORS_ONLN);
  const std::int64_t share = node_cores / ranks_on_node;
  if (cores > 2 || share < 4) return;
  engine.warn(
      fmt::format("a rank may use only {} of its node's {} cores, which slows reading, writing and "
                  "compiling; give it more with `mpirun --bind-to none` or `srun --cpus-per-task`",
                  cores, node_cores));
}

Devices open_one_for_each_rank(Engine& engine, Crew& ranks, const std::string& request) {
  const std::vector<std::string> hosts = all_gather(ranks, host_name());
  const auto own = hosts.begin() + ranks.member();
  OpenedDevice opened;
  State description;
  together(ranks, [&] {
    opened = open_device_of_rank(request, static_cast<int>(std::count(hosts.begin(), own, *own)));
    description = description_of(opened, " of " + ranks.name());
  });
  std::vector<State> descriptions;
  std::set<std::string> hardware;
  for (const std::string& packed : all_gather(ranks, description.pack()))
    hardware.insert(descriptions.emplace_back(State::unpack(packed)).bytes("hardware"));
  require_one_architecture(descriptions);

  const bool has_gpu = opened.device->target().is_cuda();
  const auto counted = [](std::size_t count, const char* noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
  };
  engine.note(fmt::format("{} ranks on {}, with {} ({}){}", ranks.size(),
                          counted(std::set(hosts.begin(), hosts.end()).size(), "node"),
                          has_gpu ? counted(hardware.size(), "GPU") : "the CPU", opened.device->name(),
                          has_gpu || opened.reason.empty() ? "" : ": " + opened.reason));
  warn_if_confined(engine, std::ranges::count(hosts, *own));
  Devices devices;
  devices.push_back(std::move(opened.device));
  return devices;
}

}  // namespace

Devices open_devices(Engine& engine, Crew& ranks, const std::string& request) {
  return ranks.size() == 1 ? open_all(engine, request) : open_one_for_each_rank(engine, ranks, request);
}

}  // namespace kiln::cli
