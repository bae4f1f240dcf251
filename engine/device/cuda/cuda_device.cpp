#include "device/cuda/cuda_device.hpp"

#include <array>

#include "device/cuda/cuda_fft.hpp"
#include "device/cuda/cuda_function.hpp"
#include "device/cuda/cuda_stream.hpp"
#include "device/cuda/cuda_texture.hpp"
#include "device/cuda/driver.hpp"
#include "device/cuda/memory_pool.hpp"
#include "device/cuda/pinned_memory.hpp"
#include "device/guest.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"

namespace kiln {
namespace cuda {
namespace {

int gpu_count() {
  int count = 0;
  check(Driver::get().cuDeviceGetCount(&count), "cannot count the GPUs");
  return count;
}

CUdevice gpu_at(int ordinal) {
  const int count = count_cuda_devices();
  if (ordinal >= count) fail("the last GPU is cuda:{}", count - 1);
  CUdevice gpu = 0;
  check(Driver::get().cuDeviceGet(&gpu, ordinal), "cannot find the GPU");
  return gpu;
}

std::string name_of(CUdevice gpu) {
  std::array<char, 256> name{};
  check(Driver::get().cuDeviceGetName(name.data(), name.size() - 1, gpu), "cannot query the GPU");
  return name.data();
}

Target target_of(CUdevice gpu) {
  return {Target::Backend::cuda, 10 * attribute_of(gpu, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                                     attribute_of(gpu, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)};
}

// Goes by the toolkit's version, so that NVRTC stays closed.
void require_compatible(CUdevice gpu) {
  const int toolkit = toolkit_major_version();
  if (Driver::get().version() / 1000 < toolkit) {
    fail(
        "the NVIDIA driver is too old: it supports CUDA {}, and the NVRTC that was found needs {}; update "
        "the driver, or set KILN_NVRTC to the libnvrtc.so of an older toolkit",
        Driver::get().version_text(), toolkit);
  }
  const int oldest = toolkit >= 13 ? 75 : 50;
  if (const Target target = target_of(gpu); target.arch < oldest) {
    fail(
        "the GPU is too old: {} is {}, and CUDA {} starts at sm_{}; set KILN_NVRTC to the libnvrtc.so of an "
        "older toolkit",
        name_of(gpu), target.to_string(), toolkit, oldest);
  }
}

class CudaDevice final : public QueueingDevice {
 public:
  CudaDevice(int ordinal, CUdevice gpu) : ordinal_(ordinal), target_(target_of(gpu)), context_(gpu) {}

  [[nodiscard]] Target target() const override { return target_; }
  [[nodiscard]] std::string id() const override { return fmt::format("cuda:{}", ordinal_); }
  [[nodiscard]] std::string name() const override { return name_of(context_.device()); }
  [[nodiscard]] int processors() const override {
    return attribute_of(context_.device(), CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  }

  [[nodiscard]] std::size_t free_bytes() const override {
    std::size_t free = 0;
    std::size_t total = 0;
    check(context_.enter().cuMemGetInfo(&free, &total), "cannot query the GPU's memory");
    return free;
  }

  Buffer allocate_pinned(std::size_t bytes) override { return cuda::allocate_pinned(context_, bytes); }

  std::unique_ptr<Stream> make_stream() override { return cuda::make_stream(context_, *this); }

  std::unique_ptr<Texture> make_texture(const TextureSpec& spec) override {
    return cuda::make_texture(context_, spec);
  }

  std::unique_ptr<Function> load(const Binary& binary, const std::string& entry) override {
    return std::make_unique<CudaFunction>(context_, binary, entry);
  }

  std::unique_ptr<Stream> borrow_stream(std::uintptr_t handle) override {
    return cuda::borrow_stream(context_, *this, reinterpret_cast<CUstream>(handle));
  }

  Buffer allocate_for(Stream& stream, std::size_t bytes) override {
    return pool_.is_supported() ? pool_.allocate(handle_of(stream), bytes) : allocate(bytes);
  }

  void release_pool() override { pool_.release(); }

 private:
  Buffer allocate_unaccounted(std::size_t bytes) override {
    CUdeviceptr address = 0;
    check(context_.enter().cuMemAlloc(&address, bytes),
          fmt::format("cannot allocate {} on the GPU", format_bytes(bytes)));
    const auto release = [context = context_](void* memory) {
      context.enter_idle().cuMemFree(device_address(memory));
    };
    return {{reinterpret_cast<void*>(address), release}, bytes};
  }

  int ordinal_;
  Target target_;
  Context context_;
  MemoryPool pool_{context_, ordinal_};
};

std::string describe_gpu(int ordinal) {
  const CUdevice gpu = gpu_at(ordinal);
  require_compatible(gpu);
  std::size_t bytes = 0;
  check(Driver::get().cuDeviceTotalMem(&bytes, gpu), "cannot query the GPU's memory");
  return fmt::format("{}, {}, {}", name_of(gpu), target_of(gpu).to_string(), format_bytes(bytes));
}

template <class Describe>
std::string line_on(std::string_view subject, const Describe& describe) {
  try {
    return fmt::format("{}: {}", subject, describe());
  } catch (const Error& error) {
    return fmt::format("{}: {}", subject, error.what());
  }
}

}  // namespace
}  // namespace cuda

std::unique_ptr<Device> open_cuda_device(int ordinal) {
  const CUdevice gpu = cuda::gpu_at(ordinal);
  cuda::require_compatible(gpu);
  cuda::find_nvrtc();  // Without it the GPU would have nothing to run.
  return std::make_unique<cuda::CudaDevice>(ordinal, gpu);
}

int count_cuda_devices() {
  const int count = cuda::gpu_count();
  if (count == 0) fail("the NVIDIA driver sees no GPU");
  return count;
}

std::string cuda_device_uuid(int ordinal) {
  CUuuid uuid{};
  cuda::check(cuda::Driver::get().cuDeviceGetUuid_v2(&uuid, cuda::gpu_at(ordinal)), "cannot query the GPU");
  std::string digits;
  for (const char byte : uuid.bytes) digits += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  return digits;
}

std::vector<std::string> describe_cuda() {
  int gpus = 0;
  std::vector<std::string> lines = {cuda::line_on("CUDA driver", [&] {
    gpus = cuda::gpu_count();
    return "supports CUDA " + cuda::Driver::get().version_text();
  })};
  for (int i = 0; i < gpus; ++i) {
    lines.push_back(cuda::line_on(fmt::format("cuda:{}", i), [&] { return cuda::describe_gpu(i); }));
  }
  lines.push_back(cuda::line_on("cuFFT", cuda::describe_cufft));
  return lines;
}

}  // namespace kiln
