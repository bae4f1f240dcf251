#pragma once

#include <thread>
#include <vector>

#include "call/call.hpp"

namespace kiln {

/// What a task sees when it runs whole on a caller's stream. Nothing is timed, and nothing saved.
class CallContext final : public Context {
 public:
  struct Setup {
    const PlannedStep& step;
    const std::vector<CallKernel>& kernels;
    DeviceStock& stock;
    Stream& stream;
    const CallArguments& arguments;
    CallResult& result;
  };

  explicit CallContext(const Setup& setup) : setup_(setup) {}

 private:
  [[nodiscard]] int split() const override { return -1; }
  [[nodiscard]] std::int64_t max_items() const override { return 1; }

  Buffer allocate(std::size_t bytes) override {
    return allocate_for(*setup_.stock.device, setup_.stream, bytes);
  }
  std::unique_ptr<Texture> make_texture(const TextureSpec& spec) override;
  std::unique_ptr<Fft> make_fft(const FftSpec& spec) override;

  void upload(void* device, const void* host, std::size_t bytes) override {
    setup_.stream.upload(device, host, bytes);
  }
  void download(void* host, const void* device, std::size_t bytes) override;
  void copy(void* to, const void* from, std::size_t bytes) override { setup_.stream.copy(to, from, bytes); }
  void fill(void* device, std::uint8_t byte, std::size_t bytes) override {
    setup_.stream.fill(device, byte, bytes);
  }
  void launch(std::string_view job, const std::vector<NamedArgument>& arguments) override;

  RaggedView ragged_output(std::string_view port, std::int64_t lists, std::int64_t rows) override;
  void end_at(std::int64_t /*item*/) override {}
  std::filesystem::path stage_output(const std::filesystem::path& path) override;
  [[nodiscard]] bool continues() const override { return false; }
  [[nodiscard]] bool wants_save_within_slab() const override { return false; }
  void save_within_slab(const State& /*state*/) override {}
  [[nodiscard]] std::optional<State> saved_within_slab() const override { return std::nullopt; }

  void report(std::string_view name, Value value) override;
  void warn(std::string message) override;
  void check_cancelled() const override;

  Setup setup_;
  std::thread::id caller_ = std::this_thread::get_id();
  std::vector<Buffer> texels_;
};

}  // namespace kiln
