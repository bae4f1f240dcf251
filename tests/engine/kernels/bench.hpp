// Runs kernel source on each device that there is, so that a GPU checks what the CPU's twins model.
#pragma once

#include "device/device.hpp"
#include "jit/jit.hpp"
#include "support/fixtures.hpp"

namespace kiln::test {

bool has_nvrtc();

/// "cpu", and "cuda" where there is a GPU.
std::vector<std::string> device_names();

/// A device, a stream and a place for source.
class Bench {
 public:
  explicit Bench(const std::string& device_name);

  /// The source defines the kernel `probe`.
  std::shared_ptr<const Binary> compile(const std::string& source, const Target& target,
                                        const Value::Map& macros = {});
  std::unique_ptr<Function> load(const std::string& source, const Value::Map& macros = {});
  void launch(const Function& function, const LaunchShape& shape, std::initializer_list<Argument> arguments);

  template <class T>
  Buffer upload(const std::vector<T>& values) {
    Buffer buffer = device->allocate(values.size() * sizeof(T));
    stream->upload(buffer.data(), values.data(), buffer.bytes());
    stream->synchronize();
    return buffer;
  }
  template <class T>
  std::vector<T> download(const Buffer& buffer) {
    std::vector<T> values(buffer.bytes() / sizeof(T));
    stream->download(values.data(), buffer.data(), buffer.bytes());
    stream->synchronize();
    return values;
  }
  Buffer filled(std::size_t bytes, std::uint8_t byte = 0xff);

  std::unique_ptr<Device> device;
  std::unique_ptr<Stream> stream;

 private:
  TempFolder folder_;
  Jit jit_;
};

class OnEachDevice : public ::testing::TestWithParam<std::string>, public Bench {
 protected:
  OnEachDevice() : Bench(GetParam()) {}

  /// Skips the test where barriers cannot run.
  void need_barriers();

  /// On the CPU this also compiles the source through NVRTC, if that is there.
  std::unique_ptr<Function> load(const std::string& source, const Value::Map& macros = {});

  /// Runs source that defines `__device__ void checks(Log log)`, in which `CHECK(condition)` must hold for
  /// every thread. `opaque(value)` hides a value from the compiler, so that the instruction itself is tested.
  void expect_checks_hold(const std::string& source, const LaunchShape& shape = {});
};

#define KILN_ON_EACH_DEVICE(suite)                                                          \
  INSTANTIATE_TEST_SUITE_P(Devices, suite, ::testing::ValuesIn(kiln::test::device_names()), \
                           [](const auto& test) { return test.param; })

}  // namespace kiln::test
