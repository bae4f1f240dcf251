// The host's side of kernels/sampling/chains.cuh.
#pragma once

#include "kernels/sampling/records.cuh"
#include "sampling/trace.hpp"

namespace kiln::genetics {

using ::genetics::Unknown;

class MetropolisChains {
 public:
  /// Reads the parameters that all steps with chains share, and declares `job`.
  MetropolisChains(Step& step, std::string job, std::vector<std::string> names, Value::Map constants = {});

  [[nodiscard]] ArraySpec trace_spec() const;
  [[nodiscard]] std::size_t scratch_bytes() const;
  [[nodiscard]] const TraceFiles& files() const { return files_; }

  /// Fills `trace`, returns a copy, and reports the rates of acceptance. `data` is on the device.
  Trace run(Context& context, const std::vector<Unknown>& unknowns, const void* data, std::int64_t data_size,
            const ArrayView& trace) const;

 private:
  [[nodiscard]] std::int64_t state_doubles() const;

  std::string job_;
  std::vector<std::string> names_;
  std::int64_t iterations_;
  ::genetics::ChainSchedule schedule_;
  TraceFiles files_;
};

}  // namespace kiln::genetics
