#include "engine/kernels/bench.hpp"

#include <sstream>

#include "device/cpu/cpu_device.hpp"
#include "jit/compiler.hpp"

namespace kiln::test {
namespace {

constexpr const char* checking_preamble = R"(
struct Log {
  int* failed_lines;
};
#define CHECK(...) if (!(__VA_ARGS__)) log.failed_lines[__LINE__] = 1
template <class Type>
__device__ Type opaque(Type value) {
  volatile Type hidden = value;
  return hidden;
}
__device__ void checks(Log log);
extern "C" __global__ void __launch_bounds__(1024) probe(int* failed_lines, int* finished) {
  checks({failed_lines});
  atomicAdd(finished, 1);
}
)";

}  // namespace

bool has_nvrtc() try {
  make_nvrtc_compiler({})->describe();
  return true;
} catch (const Error&) {
  return false;
}

std::vector<std::string> device_names() {
  static const bool has_gpu = open_device("auto").device->target().is_cuda();
  return has_gpu ? std::vector<std::string>{"cpu", "cuda"} : std::vector<std::string>{"cpu"};
}

Bench::Bench(const std::string& device_name)
    : device(open_device(device_name).device),
      stream(device->make_stream()),
      jit_(folder_ / "cache", [](const std::string& warning) { ADD_FAILURE() << warning; }) {}

std::shared_ptr<const Binary> Bench::compile(const std::string& source, const Target& target,
                                             const Value::Map& macros) {
  // A name for each source, since a file is expected to stay as it is during a run.
  const auto file = folder_.write(fmt::format("probe_{:x}.cu", std::hash<std::string>()(source)), source);
  return jit_.get({"test.probe", file, folder_.path(), "probe", macros, "", target});
}

std::unique_ptr<Function> Bench::load(const std::string& source, const Value::Map& macros) {
  return device->load(*compile(source, device->target(), macros), "probe");
}

void Bench::launch(const Function& function, const LaunchShape& shape,
                   std::initializer_list<Argument> arguments) {
  stream->launch(function, shape, arguments);
  stream->synchronize();
}

Buffer Bench::filled(std::size_t bytes, std::uint8_t byte) {
  Buffer buffer = device->allocate(bytes);
  stream->fill(buffer.data(), byte, bytes);
  return buffer;
}

void OnEachDevice::need_barriers() {
  if (!device->target().is_cuda() && !cpu_has_fibers()) GTEST_SKIP() << "built without Boost.Context";
}

std::unique_ptr<Function> OnEachDevice::load(const std::string& source, const Value::Map& macros) {
  if (!device->target().is_cuda() && has_nvrtc()) {
    for (const int arch : {80, 90}) {
      EXPECT_THAT(compile(source, {Target::Backend::cuda, arch}, macros)->cubin,
                  ::testing::HasSubstr("kiln_signature"));
    }
  }
  return Bench::load(source, macros);
}

void OnEachDevice::expect_checks_hold(const std::string& source, const LaunchShape& shape) {
  const std::string whole = checking_preamble + source;
  std::vector<std::string> lines = {""};
  std::istringstream text(whole);
  for (std::string line; std::getline(text, line);) lines.push_back(line);

  const Buffer failed = filled(lines.size() * sizeof(int), 0);
  const Buffer finished = filled(sizeof(int), 0);
  launch(*load(whole), shape, {failed, finished});

  const std::vector<int> failures = download<int>(failed);
  for (std::size_t i = 0; i < lines.size(); ++i) EXPECT_EQ(failures[i], 0) << lines[i];
  EXPECT_EQ(download<int>(finished)[0],
            shape.grid[0] * shape.grid[1] * shape.grid[2] * shape.block[0] * shape.block[1] * shape.block[2]);
}

}  // namespace kiln::test
