#pragma once

#include <sys/resource.h>

#include <cstddef>
#include <ctime>
#include <fstream>
#include <string>

#include "support/fixtures.hpp"

namespace kiln::test {

/// While it lives, allocations beyond `megabytes` fail. The test fails if it lives for more than `seconds` of
/// processor time. Sanitizers need far more of both, so under them nothing is capped.
class Capped {
 public:
  Capped(std::size_t megabytes, double seconds) : seconds_(seconds) {
    getrlimit(RLIMIT_DATA, &before_);
    const rlimit capped{bytes_in_use() + (megabytes << 20), before_.rlim_max};
    if (!is_sanitized) setrlimit(RLIMIT_DATA, &capped);
  }
  ~Capped() {
    setrlimit(RLIMIT_DATA, &before_);
    const double seconds = static_cast<double>(std::clock() - start_) / CLOCKS_PER_SEC;
    EXPECT_TRUE(is_sanitized || seconds < seconds_) << "took " << seconds << " s";
  }
  Capped(const Capped&) = delete;
  Capped& operator=(const Capped&) = delete;

 private:
#ifdef KILN_SANITIZED
  static constexpr bool is_sanitized = true;
#else
  static constexpr bool is_sanitized = false;
#endif

  static std::size_t bytes_in_use() {
    std::ifstream status("/proc/self/status");
    std::size_t kilobytes = 0;
    for (std::string word; status >> word;) {
      if (word == "VmData:") status >> kilobytes;
    }
    return kilobytes << 10;
  }

  double seconds_;
  std::clock_t start_ = std::clock();
  rlimit before_{};
};

}  // namespace kiln::test
