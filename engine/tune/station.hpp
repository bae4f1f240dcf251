#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tune/worker_process.hpp"

namespace kiln::tune {

struct Compiled {
  std::shared_ptr<const Binary> binary;  ///< Null if it does not compile.
  std::string failure = {};
};

/// A device on which variants are tried, and the cores beside it that compile them. One thread may compile
/// while another makes the other calls.
class Station {
 public:
  struct Identity {
    std::string name;      ///< For messages.
    std::string product;   ///< The device's name.
    std::string hardware;  ///< Equal for stations that would disturb each other's timings.
  };

  virtual ~Station() = default;
  [[nodiscard]] virtual const Identity& identity() const = 0;

  virtual std::vector<Compiled> compile(const std::vector<CompileRequest>& requests) = 0;

  /// The calls below are about this step until it is dropped. The station puts its own device into `setup`.
  virtual void take_step(WorkerSetup setup, const Descriptor& sample, double timeout_seconds) = 0;
  virtual void drop_step() = 0;
  // As for `WorkerProcess`.
  virtual Measurement set_reference(const Runnable& reference) = 0;
  virtual Measurement check(const Runnable& variant) = 0;
  virtual Measurement time(const Runnable& variant) = 0;
  /// Frees the device until it is next needed. A thread that has measured must call this before it ends.
  virtual void rest() = 0;
};

/// The first holds the finals.
using Stations = std::vector<std::unique_ptr<Station>>;

/// On a device of this process.
std::unique_ptr<Station> make_local_station(Engine& engine, const Device& device, std::string name);

}  // namespace kiln::tune
