#include "device/cuda/cuda_stream.hpp"

#include "device/cuda/cuda_fft.hpp"
#include "device/cuda/cuda_function.hpp"

namespace kiln::cuda {
namespace {

// The limit is CU_DEVICE_ATTRIBUTE_MAX_PITCH.
bool suits_2d_copy(const StridedBytes& device) {
  return device.rows > 1 && device.row_bytes > 0 && device.pitch <= INT32_MAX;
}

CUDA_MEMCPY2D shape_of(const StridedBytes& device) {
  CUDA_MEMCPY2D rows{};
  rows.WidthInBytes = rows.srcPitch = rows.dstPitch = device.row_bytes;
  rows.Height = device.rows;
  return rows;
}

class CudaStream final : public Stream {
 public:
  CudaStream(const Context& context, Device& device) : context_(context), device_(device) {
    check(context_.enter().cuStreamCreate(&stream_, CU_STREAM_NON_BLOCKING), "cannot create a stream");
  }
  CudaStream(const Context& context, Device& device, CUstream borrowed)
      : context_(context), device_(device), stream_(borrowed), is_borrowed_(true) {
    check(context_.driver().cuCtxGetCurrent(&lenders_context_), "cannot use the GPU");
  }
  ~CudaStream() override {
    const Driver& driver = is_borrowed_ ? context_.driver() : context_.enter_idle();
    for (CUevent event : events_) driver.cuEventDestroy(event);
    if (alarm_ != nullptr) driver.cuEventDestroy(alarm_);
    is_borrowed_ ? driver.cuCtxSetCurrent(lenders_context_) : driver.cuStreamDestroy(stream_);
  }
  CudaStream(const CudaStream&) = delete;
  CudaStream& operator=(const CudaStream&) = delete;

  [[nodiscard]] CUstream handle() const { return stream_; }

  void upload(void* device, const void* host, std::size_t bytes) override {
    if (bytes == 0) return;
    check(context_.enter().cuMemcpyHtoDAsync(device_address(device), host, bytes, stream_),
          "cannot copy to the GPU");
  }

  void download(void* host, const void* device, std::size_t bytes) override {
    if (bytes == 0) return;
    check(context_.enter().cuMemcpyDtoHAsync(host, device_address(device), bytes, stream_),
          "cannot copy from the GPU");
  }

  void upload_rows(const StridedBytes& device, const void* host) override {
    if (!suits_2d_copy(device)) return Stream::upload_rows(device, host);
    CUDA_MEMCPY2D rows = shape_of(device);
    rows.srcMemoryType = CU_MEMORYTYPE_HOST;
    rows.srcHost = host;
    rows.dstMemoryType = CU_MEMORYTYPE_DEVICE;
    rows.dstDevice = device_address(device.data);
    rows.dstPitch = device.pitch;
    check(context_.enter().cuMemcpy2DAsync(&rows, stream_), "cannot copy to the GPU");
  }

  void download_rows(void* host, const StridedBytes& device) override {
    if (!suits_2d_copy(device)) return Stream::download_rows(host, device);
    CUDA_MEMCPY2D rows = shape_of(device);
    rows.srcMemoryType = CU_MEMORYTYPE_DEVICE;
    rows.srcDevice = device_address(device.data);
    rows.srcPitch = device.pitch;
    rows.dstMemoryType = CU_MEMORYTYPE_HOST;
    rows.dstHost = host;
    check(context_.enter().cuMemcpy2DAsync(&rows, stream_), "cannot copy from the GPU");
  }

  void copy(void* to, const void* from, std::size_t bytes) override {
    if (bytes == 0) return;
    check(context_.enter().cuMemcpyDtoDAsync(device_address(to), device_address(from), bytes, stream_),
          "cannot copy within the GPU");
  }

  void copy_rows(const StridedBytes& to, const StridedBytes& from) override {
    if (!suits_2d_copy(to) || !suits_2d_copy(from)) return Stream::copy_rows(to, from);
    CUDA_MEMCPY2D rows = shape_of(to);
    rows.srcMemoryType = rows.dstMemoryType = CU_MEMORYTYPE_DEVICE;
    rows.srcDevice = device_address(from.data);
    rows.srcPitch = from.pitch;
    rows.dstDevice = device_address(to.data);
    rows.dstPitch = to.pitch;
    const CUresult result = context_.enter().cuMemcpy2DAsync(&rows, stream_);
    // Within a GPU, the driver may refuse a pitch that it did not choose itself.
    if (result == CUDA_ERROR_INVALID_VALUE) return Stream::copy_rows(to, from);
    check(result, "cannot copy within the GPU");
  }

  void fill(void* device, std::uint8_t byte, std::size_t bytes) override {
    if (bytes == 0) return;
    check(context_.enter().cuMemsetD8Async(device_address(device), byte, bytes, stream_),
          "cannot fill memory on the GPU");
  }

  std::unique_ptr<Fft> make_fft(const FftSpec& spec) override {
    return cuda::make_fft(context_, device_, stream_, spec);
  }

  void synchronize() override {
    check(context_.enter().cuStreamSynchronize(stream_), "cannot wait for the GPU");
  }

  void sleep_until_done() override {
    const Driver& driver = context_.enter();
    if (alarm_ == nullptr) {
      check(driver.cuEventCreate(&alarm_, CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING),
            "cannot create an event");
    }
    check(driver.cuEventRecord(alarm_, stream_), "cannot record an event");
    check(driver.cuEventSynchronize(alarm_), "cannot wait for the GPU");
  }

  Mark mark() override {
    const Driver& driver = context_.enter();
    if (marks_ == events_.size()) {
      CUevent event = nullptr;
      check(driver.cuEventCreate(&event, CU_EVENT_DEFAULT), "cannot create an event");
      events_.push_back(event);
    }
    check(driver.cuEventRecord(events_[marks_], stream_), "cannot record an event");
    return marks_++;
  }

  [[nodiscard]] double seconds_between(Mark from, Mark to) const override {
    float milliseconds = 0;
    check(context_.enter().elapsed_time(&milliseconds, events_.at(from), events_.at(to)),
          "cannot read the time between two events");
    return milliseconds * 1e-3;
  }

  void clear_marks_from(Mark first) override { marks_ = first; }

 private:
  void enqueue(const Function& function, const LaunchShape& shape,
               std::span<const Argument> arguments) override {
    dynamic_cast<const CudaFunction&>(function).launch(stream_, shape, arguments);
  }

  Context context_;
  Device& device_;
  CUstream stream_ = nullptr;
  bool is_borrowed_ = false;
  CUcontext lenders_context_ = nullptr;
  std::vector<CUevent> events_;  // The first `marks_` are in use; the rest wait to be used again.
  std::size_t marks_ = 0;
  CUevent alarm_ = nullptr;  // Wakes the thread that sleeps.
};

}  // namespace

std::unique_ptr<Stream> make_stream(const Context& context, Device& device) {
  return std::make_unique<CudaStream>(context, device);
}

std::unique_ptr<Stream> borrow_stream(const Context& context, Device& device, CUstream handle) {
  return std::make_unique<CudaStream>(context, device, handle);
}

CUstream handle_of(const Stream& stream) { return dynamic_cast<const CudaStream&>(stream).handle(); }

}  // namespace kiln::cuda
