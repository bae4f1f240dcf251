#include "pipeline/share/agreement.hpp"

#include <algorithm>

#include "core/system.hpp"
#include "device/choice.hpp"
#include "kiln/error.hpp"
#include "pipeline/resume/fingerprint.hpp"

namespace kiln {
namespace {

// The smallest share that any member has of the memory in its place.
std::size_t least_share(Crew& crew, const std::string& place, std::size_t bytes) {
  const std::size_t share = bytes / std::ranges::count(all_gather(crew, place), place);
  for (const std::string& theirs : all_gather(crew, std::to_string(share)))
    bytes = std::min<std::size_t>(bytes, std::stoull(theirs));
  return bytes;
}

}  // namespace

std::string from_lead(Crew& crew, const std::function<std::string()>& work) {
  std::string result;
  together(crew, [&] {
    if (crew.leads()) result = work();
  });
  return all_gather(crew, result)[0];
}

Budget common_budget(Crew& crew, const Device& device, Budget own, std::size_t cap) {
  own.host_bytes = least_share(crew, host_name(), own.host_bytes);
  own.device_bytes = least_share(crew, hardware_of(device), own.device_bytes);
  // Once more, since the members may have been given different caps.
  own.device_bytes = least_share(crew, std::to_string(crew.member()),
                                 cap > 0 ? std::min(cap, own.device_bytes) : own.device_bytes);
  return own;
}

void check_same_pipeline(Crew& crew, const Pipeline& pipeline, const Target& target) {
  if (crew.size() == 1) return;
  Fingerprint mine = fingerprint_of_steps(pipeline, target);
  mine.merge(fingerprint_of_versions(pipeline));
  const Fingerprint leads = unpack_fingerprint(all_gather(crew, crew.leads() ? pack(mine) : "")[0]);
  together(crew, [&] {
    if (const auto difference = find_difference(mine, leads))
      refuse("{} is not that of the first rank; all must run the same command on like devices", *difference);
  });
}

}  // namespace kiln
