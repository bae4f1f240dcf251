#pragma once

#include <map>
#include <string>
#include <vector>

#include "device/device.hpp"

namespace kiln::tune {

/// Passes work on to another stream, and notes all of it but its addresses. Equal binaries with equal traces
/// do the same work, whatever the host code made of their macros.
class TracingStream final : public Stream {
 public:
  explicit TracingStream(Stream& inner) : inner_(inner) {}

  /// Returns a digest of what was queued, and notes nothing from then on.
  std::string end_trace();
  /// The most dynamic shared memory that the function was launched with.
  [[nodiscard]] std::int64_t shared_bytes(const Function& function) const;

  void upload(void* device, const void* host, std::size_t bytes) override;
  void download(void* host, const void* device, std::size_t bytes) override;
  void copy(void* to, const void* from, std::size_t bytes) override;
  void fill(void* device, std::uint8_t byte, std::size_t bytes) override;
  std::unique_ptr<Fft> make_fft(const FftSpec& spec) override;
  void synchronize() override { inner_.synchronize(); }
  Mark mark() override { return inner_.mark(); }
  [[nodiscard]] double seconds_between(Mark from, Mark to) const override {
    return inner_.seconds_between(from, to);
  }
  void clear_marks_from(Mark first) override { inner_.clear_marks_from(first); }

 private:
  void enqueue(const Function& function, const LaunchShape& shape,
               std::span<const Argument> arguments) override;
  void note(std::string_view kind, std::size_t number);

  Stream& inner_;
  bool is_tracing_ = true;
  std::vector<std::string> trace_;
  std::map<const Function*, std::int64_t> shared_bytes_;
};

}  // namespace kiln::tune
