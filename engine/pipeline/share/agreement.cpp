#include "pipeline/share/agreement.hpp"

#include <algorithm>

#include "core/system.hpp"
#include "device/choice.hpp"
#include "kiln/error.hpp"
#include "pipeline/resume/fingerprint.hpp"

namespace kiln {
namespace {

std::size_t least(Crew& crew, std::size_t bytes) {
  for (const std::string& theirs : all_gather(crew, std::to_string(bytes)))
    bytes = std::min<std::size_t>(bytes, std::stoull(theirs));
  return bytes;
}

std::size_t members_in(Crew& crew, const std::string& place) {
  return std::ranges::count(all_gather(crew, place), place);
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
  own.host_bytes = least(crew, own.host_bytes / members_in(crew, host_name()));
  const std::size_t share = own.device_bytes / members_in(crew, hardware_of(device));
  own.device_bytes = least(crew, cap > 0 ? std::min(cap, share) : share);
  return own;
}

void check_same_pipeline(Crew& crew, const Pipeline& pipeline, const Target& target) {
  if (crew.size() == 1) return;
  Fingerprint mine = fingerprint_of_steps(pipeline, target, {});
  mine.merge(fingerprint_of_versions(pipeline));
  const Fingerprint leads = unpack_fingerprint(all_gather(crew, crew.leads() ? pack(mine) : "")[0]);
  together(crew, [&] {
    if (const auto difference = find_difference(mine, leads))
      refuse("{} is not that of the first rank; all must run the same command on like devices",
             difference->subject);
  });
}

}  // namespace kiln
