#include "core/system.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>

#include "kiln/text.hpp"

namespace kiln {

std::string_view version() { return KILN_VERSION; }

std::optional<std::string> environment(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

std::string host_name() {
  std::array<char, 256> name{};
  return gethostname(name.data(), name.size() - 1) == 0 ? name.data() : "";
}

int usable_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return std::max(1, CPU_COUNT(&cores));
  return static_cast<int>(std::max(1L, sysconf(_SC_NPROCESSORS_ONLN)));
}

std::size_t available_host_bytes() {
  std::size_t bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  std::string word;
  for (std::ifstream meminfo("/proc/meminfo"); meminfo >> word;) {
    if (word == "MemAvailable:" && meminfo >> word) bytes = parse_bytes(word + "K").value_or(bytes);
  }
  std::string group;
  for (std::ifstream groups("/proc/self/cgroup"); std::getline(groups, word);) {
    if (word.starts_with("0::")) group = word.substr(3);
  }
  // A limit may be set at any level above this process, as Slurm does for a job.
  for (;; group.erase(group.rfind('/'))) {
    if (std::ifstream("/sys/fs/cgroup" + group + "/memory.max") >> word) {
      bytes = std::min(bytes, parse_bytes(word).value_or(bytes));
    }
    if (group.find('/') == std::string::npos) return bytes;
  }
}

}  // namespace kiln
