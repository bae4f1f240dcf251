#include "device/cpu/cpu_device.hpp"

#include <chrono>
#include <cstring>
#include <fstream>

#include "core/host_memory.hpp"
#include "core/system.hpp"
#include "core/thread_pool.hpp"
#include "device/cpu/blocks.hpp"
#include "device/cpu/cpu_fft.hpp"
#include "device/cpu/cpu_function.hpp"
#include "device/cpu/cpu_texture.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"

namespace kiln {
namespace cpu {
namespace {

/// Does all work before it returns.
class CpuStream final : public Stream {
 public:
  explicit CpuStream(ThreadPool& pool) : pool_(pool) {}

  void upload(void* device, const void* host, std::size_t bytes) override { copy(device, host, bytes); }
  void download(void* host, const void* device, std::size_t bytes) override { copy(host, device, bytes); }

  void copy(void* to, const void* from, std::size_t bytes) override {
    pool_.for_ranges(
        static_cast<std::int64_t>(bytes), grain_bytes, [&](std::int64_t begin, std::int64_t end) {
          std::memcpy(static_cast<char*>(to) + begin, static_cast<const char*>(from) + begin, end - begin);
        });
  }

  void fill(void* device, std::uint8_t byte, std::size_t bytes) override {
    pool_.for_ranges(static_cast<std::int64_t>(bytes), grain_bytes,
                     [&](std::int64_t begin, std::int64_t end) {
                       std::memset(static_cast<char*>(device) + begin, byte, end - begin);
                     });
  }

  std::unique_ptr<Fft> make_fft(const FftSpec& spec) override { return cpu::make_fft(spec, pool_); }
  void synchronize() override {}

  Mark mark() override {
    marks_.push_back(std::chrono::steady_clock::now());
    return marks_.size() - 1;
  }
  [[nodiscard]] double seconds_between(Mark from, Mark to) const override {
    return std::chrono::duration<double>(marks_.at(to) - marks_.at(from)).count();
  }
  void clear_marks_from(Mark first) override { marks_.resize(first); }

 private:
  static constexpr std::int64_t grain_bytes = std::int64_t{2} << 20;

  void enqueue(const Function& function, const LaunchShape& shape,
               std::span<const Argument> arguments) override {
    std::vector<const void*> values;
    values.reserve(arguments.size());
    for (const Argument& argument : arguments) values.push_back(argument.data());
    const Launch launch{function.name(), dynamic_cast<const CpuFunction&>(function).run_threads(), shape,
                        values};
    pool_.for_ranges(shape.grid[0] * shape.grid[1] * shape.grid[2], 1,
                     [&](std::int64_t begin, std::int64_t end) { run_blocks(launch, begin, end); });
  }

  ThreadPool& pool_;
  std::vector<std::chrono::steady_clock::time_point> marks_;
};

std::string processor_name() {
  std::ifstream cpuinfo("/proc/cpuinfo");
  for (std::string line; std::getline(cpuinfo, line);) {
    if (line.starts_with("model name")) return std::string(trim(line.substr(line.find(':') + 1)));
  }
  return "CPU";
}

class CpuDevice final : public Device {
 public:
  [[nodiscard]] Target target() const override { return {}; }
  [[nodiscard]] std::string id() const override { return "cpu"; }
  [[nodiscard]] std::string name() const override {
    return fmt::format("{}, {} thread{}", processor_name(), cores_, cores_ == 1 ? "" : "s");
  }
  [[nodiscard]] std::size_t free_bytes() const override { return available_host_bytes(); }
  [[nodiscard]] int processors() const override { return cores_; }

  Buffer allocate_pinned(std::size_t bytes) override { return allocate_on_host(bytes); }
  std::unique_ptr<Stream> make_stream() override { return std::make_unique<CpuStream>(pool_); }
  std::unique_ptr<Texture> make_texture(const TextureSpec& spec) override { return cpu::make_texture(spec); }
  std::unique_ptr<Function> load(const Binary& binary, const std::string& entry) override {
    return std::make_unique<CpuFunction>(binary.host_code, entry);
  }

 private:
  Buffer allocate_unaccounted(std::size_t bytes) override { return allocate_on_host(bytes); }

  int cores_ = usable_cores();
  ThreadPool pool_{cores_, cores_ - 1};
};

}  // namespace
}  // namespace cpu

std::unique_ptr<Device> open_cpu_device() { return std::make_unique<cpu::CpuDevice>(); }

}  // namespace kiln
