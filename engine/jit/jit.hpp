#pragma once

#include <cstdint>
#include <exception>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "device/device.hpp"
#include "jit/cache_folder.hpp"
#include "jit/compile_request.hpp"

namespace kiln {

struct Listing;

/// Turns compile requests into binaries, through the cache in memory and on disk. Safe across threads.
class Jit {
 public:
  struct Counts {
    std::int64_t hits = 0;
    std::int64_t misses = 0;
  };
  struct Outcome {
    std::shared_ptr<const Binary> binary;  ///< Null if it failed.
    std::exception_ptr error;
  };

  /// `warn` hears once of each kind of trouble with the disk cache.
  Jit(const std::filesystem::path& cache_folder, std::function<void(std::string)> warn);
  ~Jit();

  /// Throws `Status::compile` with the compiler's messages, which point into the author's files.
  std::shared_ptr<const Binary> get(const CompileRequest& request);
  /// Compiles the missing ones in parallel. The outcomes are in the order of the requests.
  std::vector<Outcome> get_all(std::span<const CompileRequest> requests);

  /// Bypasses the cache. The remarks point into the author's files.
  Listing list(const CompileRequest& request);

  /// A digest of the kernel's source and every header that it includes, without macros or target.
  std::string source_digest(const CompileRequest& request);

  /// The version and path of the compiler for `target`.
  std::string describe_compiler(const Target& target);

  [[nodiscard]] Counts counts() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kiln
