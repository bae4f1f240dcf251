#include "tune/worker/tracing_stream.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "jit/record.hpp"

namespace kiln::tune {
namespace {

std::size_t hash_of(const void* data, std::size_t bytes) {
  return std::hash<std::string_view>{}({static_cast<const char*>(data), bytes});
}

}  // namespace

std::string TracingStream::end_trace() {
  is_tracing_ = false;
  return digest_of(trace_);
}

std::int64_t TracingStream::shared_bytes(const Function& function) const {
  return shared_bytes_.contains(&function) ? shared_bytes_.at(&function) : 0;
}

void TracingStream::note(std::string_view kind, std::size_t number) {
  if (is_tracing_) trace_.push_back(fmt::format("{} {}", kind, number));
}

void TracingStream::upload(void* device, const void* host, std::size_t bytes) {
  if (is_tracing_) note("upload", hash_of(host, bytes));
  inner_.upload(device, host, bytes);
}

void TracingStream::download(void* host, const void* device, std::size_t bytes) {
  note("download", bytes);
  inner_.download(host, device, bytes);
}

void TracingStream::copy(void* to, const void* from, std::size_t bytes) {
  note("copy", bytes);
  inner_.copy(to, from, bytes);
}

void TracingStream::fill(void* device, std::uint8_t byte, std::size_t bytes) {
  note("fill", bytes);
  inner_.fill(device, byte, bytes);
}

std::unique_ptr<Fft> TracingStream::make_fft(const FftSpec& spec) {
  for (const std::int64_t size : spec.shape) note("fft size", size);
  note("fft batch", spec.batch);
  return inner_.make_fft(spec);
}

void TracingStream::enqueue(const Function& function, const LaunchShape& shape,
                            std::span<const Argument> arguments) {
  shared_bytes_[&function] = std::max(shared_bytes(function), shape.shared_bytes);
  note(function.name(), hash_of(&shape, sizeof shape));
  for (const Argument& argument : arguments) {
    // A record may hold addresses too.
    if (argument.kind() == Argument::Kind::integer || argument.kind() == Argument::Kind::real)
      note("argument", hash_of(argument.data(), argument.size()));
  }
  inner_.launch(function, shape, arguments);
}

}  // namespace kiln::tune
