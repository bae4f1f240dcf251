#include "pipeline/stores.hpp"

#include <algorithm>

#include "core/system.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"

namespace kiln {
namespace {

constexpr std::size_t largest_small_store = std::size_t{64} << 20;

std::size_t room_in_host_memory() {
  const auto chosen = environment("KILN_RESLICE_MEMORY");
  if (!chosen) return available_host_bytes() / 2;
  const auto bytes = parse_bytes(*chosen);
  if (!bytes) refuse("KILN_RESLICE_MEMORY takes a size such as 0 or 16G, not '{}'", *chosen);
  return *bytes;
}

}  // namespace

std::string store_name(const PortId& port) { return fmt::format("array-{}-{}", port.step, port.port); }

Stores::Stores(const Pipeline& pipeline, const Workspace& workspace, const Crew& crew)
    : pipeline_(pipeline), workspace_(workspace), crew_(crew) {}

void Stores::open(const Pass& pass, const std::set<std::string>& files) {
  // A network file system shows other nodes' writes only in a file that is opened after them.
  for (const PortId& port : stored_inputs(pipeline_, pass)) {
    if (in_files_.contains(port) || (!dense_.contains(port) && !ragged_.contains(port)))
      open_file(port, false);
  }
  std::size_t room = pass.kept.empty() ? 0 : room_in_host_memory();
  for (const PortId& port : pass.kept) {
    dense_.erase(port);
    ragged_.erase(port);
    in_files_.erase(port);
    if (files.contains(store_name(port)) || !crew_.leads()) {
      open_file(port, false);
    } else {
      make(port, room);
    }
  }
}

void Stores::make(const PortId& port, std::size_t& room) {
  const ArraySpec& spec = pipeline_.spec(port);
  if (spec.is_ragged) return static_cast<void>(ragged_.try_emplace(port, spec, workspace_.scratch_folder()));
  const bool records = !workspace_.progress_folder().empty();
  const bool prefers_memory = crew_.shares_memory() && (!records || spec.bytes() > largest_small_store);
  if (prefers_memory && spec.bytes() <= room) {
    room -= spec.bytes();
    dense_.try_emplace(port, spec);
  } else if (records) {
    open_file(port, true);
  } else {
    dense_.try_emplace(port, spec, std::make_unique<ScratchFile>(workspace_.scratch_folder()));
  }
}

void Stores::open_file(const PortId& port, bool may_create) {
  dense_.erase(port);
  dense_.try_emplace(
      port, pipeline_.spec(port),
      std::make_unique<ScratchFile>(workspace_.scratch_folder(), store_name(port), may_create));
  in_files_.insert(port);
}

void Stores::retain(const std::set<PortId>& ports) {
  const auto is_spent = [&](const auto& entry) { return !ports.contains(entry.first); };
  std::erase_if(dense_, is_spent);
  std::erase_if(ragged_, is_spent);
  std::erase_if(in_files_, [&](const PortId& port) {
    if (ports.contains(port)) return false;
    std::error_code ignored;
    if (crew_.leads()) std::filesystem::remove(workspace_.scratch_folder() / store_name(port), ignored);
    return true;
  });
}

std::set<std::string> Stores::files_of(const Pass& pass) const {
  std::set<std::string> names;
  for (const PortId& port : pass.kept) {
    if (in_files_.contains(port)) names.insert(store_name(port));
  }
  return names;
}

bool Stores::is_durable(const Pass& pass) const {
  return std::ranges::all_of(pass.kept, [&](const PortId& port) {
    return in_files_.contains(port) || output_cut(pipeline_, *pass.find(port.step), port.port).axis < 0;
  });
}

std::map<PortId, std::int64_t> Stores::ends_of_lists() const {
  std::map<PortId, std::int64_t> ends;
  for (const auto& [port, store] : ragged_) ends[port] = store.end();
  return ends;
}

}  // namespace kiln
