#include "tune/station.hpp"

#include "device/choice.hpp"
#include "kiln/error.hpp"

namespace kiln::tune {
namespace {

class LocalStation final : public Station {
 public:
  LocalStation(Engine& engine, const Device& device, std::string name)
      : engine_(engine),
        device_id_(device.id()),
        target_(device.target()),
        identity_{std::move(name), device.name(), hardware_of(device)} {}

  [[nodiscard]] const Identity& identity() const override { return identity_; }

  std::vector<Compiled> compile(const std::vector<CompileRequest>& requests) override {
    std::vector<Compiled> results;
    for (const Jit::Outcome& outcome : engine_.jit().get_all(requests)) {
      try {
        if (outcome.error) std::rethrow_exception(outcome.error);
        results.push_back({outcome.binary});
      } catch (const Error& error) {
        results.push_back({nullptr, error.what()});
      }
    }
    // An interrupt also ends the compilers, which is no fault of their variants.
    engine_.throw_if_interrupted();
    return results;
  }

  void take_step(WorkerSetup setup, const Descriptor& sample, double timeout_seconds) override {
    // Fails on a node without a compiler, where each variant would otherwise be blamed.
    engine_.jit().describe_compiler(target_);
    setup.device = device_id_;
    worker_.emplace(engine_, std::move(setup), sample, timeout_seconds);
  }

  void drop_step() override { worker_.reset(); }

  Measurement set_reference(const Runnable& reference) override {
    return worker_.value().set_reference(reference);
  }
  Measurement check(const Runnable& variant) override { return worker_.value().check(variant); }
  Measurement time(const Runnable& variant) override { return worker_.value().time(variant); }
  void rest() override { worker_.value().stop(); }

 private:
  Engine& engine_;
  std::string device_id_;
  Target target_;
  Identity identity_;
  std::optional<WorkerProcess> worker_;
};

}  // namespace

std::unique_ptr<Station> make_local_station(Engine& engine, const Device& device, std::string name) {
  return std::make_unique<LocalStation>(engine, device, std::move(name));
}

}  // namespace kiln::tune
