#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "kiln/value.hpp"

namespace kiln {

struct KernelReport {
  std::string name;
  Value::Map macros;
  std::string origin;
  std::string accuracy;
  std::int64_t launches = 0;
  double seconds = 0;
  double work = 0;
};

/// A small picture of one plane of a step's output.
struct Preview {
  std::string port;
  std::string array;  ///< The whole output's type and shape.
  std::string plane;  ///< Where the plane lies, such as "slice 256"; empty if it is the whole array.
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::vector<float> values = {};  ///< NaN where the run did not pass.
};

struct StepReport {
  std::string id;
  std::string op;
  double seconds = 0;
  Value::Map values;
  std::vector<KernelReport> kernels;
  std::vector<Preview> previews = {};
};

struct PassReport {
  std::vector<std::string> steps;
  std::int64_t items = 0;
  std::int64_t slab_items = 0;
  double seconds = 0;
  int members = 1;       ///< The devices or ranks that shared it.
  Value::Map kept = {};  ///< Where each output waits that a later pass reads.
};

/// What a run did. docs/pipelines.md describes each field.
struct Report {
  std::string device;
  std::string device_name;
  double seconds = 0;
  double compile_seconds = 0;
  double upload_seconds = 0;
  double download_seconds = 0;
  std::size_t peak_device_bytes = 0;
  std::int64_t cache_hits = 0;
  std::int64_t cache_misses = 0;
  std::int64_t resumed_items = 0;
  std::vector<std::string> warnings;
  std::vector<std::string> outputs;
  std::vector<StepReport> steps;
  std::vector<PassReport> passes;
};

std::string to_json(const Report& report);

}  // namespace kiln
