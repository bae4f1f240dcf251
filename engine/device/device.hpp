// The one interface behind which the CUDA and CPU back ends stand.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "device/target.hpp"
#include "kiln/argument.hpp"
#include "kiln/resources.hpp"

namespace kiln {

/// A compiled kernel: PTX and, where NVRTC knows the GPU, CUBIN; or a shared object for the CPU.
struct Binary {
  std::string ptx;
  std::string cubin;
  std::string host_code;
};

struct LaunchShape {
  std::array<std::int64_t, 3> grid = {1, 1, 1};
  std::array<std::int64_t, 3> block = {1, 1, 1};
  std::int64_t shared_bytes = 0;  ///< Dynamic shared memory.
  bool operator==(const LaunchShape&) const = default;
};

/// A kernel loaded on a device.
class Function {
 public:
  struct Parameter {
    Argument::Kind kind;
    std::size_t size;
  };
  struct Usage {  // Zero on the CPU.
    int registers = 0;
    int static_shared_bytes = 0;
    int local_bytes = 0;
  };

  virtual ~Function() = default;
  [[nodiscard]] virtual const std::string& name() const = 0;
  [[nodiscard]] virtual const std::vector<Parameter>& parameters() const = 0;
  [[nodiscard]] virtual Usage usage() const = 0;
};

/// Rows of device memory, `pitch` bytes apart.
struct StridedBytes {
  void* data;
  std::size_t pitch;
  std::size_t row_bytes;
  std::size_t rows;
};

/// A queue of device work. One thread at a time uses a stream; any thread may.
class Stream {
 public:
  using Mark = std::size_t;

  virtual ~Stream() = default;

  /// Pinned `host` memory must stay unchanged until `synchronize`; other memory is free on return.
  virtual void upload(void* device, const void* host, std::size_t bytes) = 0;
  /// `host` holds the data after `synchronize`.
  virtual void download(void* host, const void* device, std::size_t bytes) = 0;
  /// The same, between rows on the device and packed memory on the host.
  virtual void upload_rows(const StridedBytes& device, const void* host);
  virtual void download_rows(void* host, const StridedBytes& device);
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
  /// Between equal numbers of equally long rows.
  virtual void copy_rows(const StridedBytes& to, const StridedBytes& from);
  virtual void fill(void* device, std::uint8_t byte, std::size_t bytes) = 0;
  /// The plan runs on this stream, and its workspace counts as the device's memory in use.
  virtual std::unique_ptr<Fft> make_fft(const FftSpec& spec) = 0;
  virtual void synchronize() = 0;
  /// The same, but it leaves the core to other threads, and so may return tens of microseconds later.
  virtual void sleep_until_done() { synchronize(); }

  /// Checks the arguments against the kernel, and the shape against CUDA's limits on either back end. An
  /// empty grid does nothing.
  void launch(const Function& function, const LaunchShape& shape, std::span<const Argument> arguments);

  /// Notes the moment at which the work queued so far ends.
  virtual Mark mark() = 0;
  /// Valid after `synchronize`.
  [[nodiscard]] virtual double seconds_between(Mark from, Mark to) const = 0;
  /// Forgets this mark and all later ones.
  virtual void clear_marks_from(Mark first) = 0;
  void clear_marks() { clear_marks_from(0); }

 private:
  virtual void enqueue(const Function& function, const LaunchShape& shape,
                       std::span<const Argument> arguments) = 0;
};

/// Safe to call from several threads. It outlives all that it makes.
class Device {
 public:
  virtual ~Device() = default;

  [[nodiscard]] virtual Target target() const = 0;
  /// "cpu" or "cuda:0", as `--device` spells it.
  [[nodiscard]] virtual std::string id() const = 0;
  /// The product's name, such as "NVIDIA H100 80GB HBM3".
  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual std::size_t free_bytes() const = 0;
  /// The GPU's multiprocessors, or the CPU's usable cores.
  [[nodiscard]] virtual int processors() const = 0;

  /// Throws `Status::out_of_memory` past the device's memory or the limit.
  Buffer allocate(std::size_t bytes);
  /// Host memory that streams copy at full speed.
  virtual Buffer allocate_pinned(std::size_t bytes) = 0;
  void set_memory_limit(std::size_t bytes);
  /// The most that `allocate` has had outstanding since the limit was last set.
  [[nodiscard]] std::size_t peak_bytes() const;

  virtual std::unique_ptr<Stream> make_stream() = 0;
  virtual std::unique_ptr<Texture> make_texture(const TextureSpec& spec) = 0;
  virtual std::unique_ptr<Function> load(const Binary& binary, const std::string& entry) = 0;

 protected:
  Device();

 private:
  virtual Buffer allocate_unaccounted(std::size_t bytes) = 0;

  struct Ledger;
  std::shared_ptr<Ledger> ledger_;
};

struct OpenedDevice {
  std::unique_ptr<Device> device;
  std::string reason;  ///< Why `auto` took this one; empty where the user named it.
};

/// Opens "auto", "cpu", "cuda" or "cuda:N".
OpenedDevice open_device(const std::string& request);

}  // namespace kiln
