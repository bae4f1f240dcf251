// What the tuner and its worker say to each other. Both come from one build.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tune/criterion.hpp"
#include "tune/sample.hpp"

namespace kiln::tune {

// The worker's descriptors.
constexpr int socket_descriptor = 3;
constexpr int sample_descriptor = 4;

/// The text of inspect.cu.
extern const std::string_view inspect_source;

using Binaries = std::vector<std::shared_ptr<const Binary>>;

struct Message {
  std::string kind;
  Value body = {};
  std::vector<std::string> attachments = {};  ///< Bytes that need not be text.

  [[nodiscard]] std::string pack() const;
  /// Fails on what `pack` did not make.
  static Message unpack(std::string_view bytes);
};

/// False if the other end is gone.
bool send_message(int socket, const Message& message);
/// Waits for a whole message. Unset if the other end is gone.
std::optional<Message> receive_message(int socket);

/// All that a worker needs to plan the step again, and to find its data.
struct WorkerSetup {
  std::filesystem::path pipeline;
  std::vector<Setting> settings;
  std::vector<std::filesystem::path> plugins;
  std::string device;
  std::size_t memory = 0;
  int step = 0;
  std::optional<std::int64_t> item_limit;
  SampleShape shape;
  Binaries inspection;  ///< `poison` and `compare`.

  [[nodiscard]] Message to_message() const;
  static WorkerSetup from_message(const Message& message);
};

/// A step with all its macros settled and its kernels compiled.
struct Runnable {
  MacrosByJob macros;
  Binaries binaries;  ///< In the order of the step's variants.
  Criterion criterion = {};

  [[nodiscard]] Message to_message(const std::string& kind) const;
  static Runnable from_message(const Message& message);
};

/// One run of a step over all of its small arrays, which needs no setup. The answer's attachments are the
/// outputs, in the order of their names.
struct GuardedRun {
  std::string device;
  std::vector<std::filesystem::path> plugins;
  std::filesystem::path pipeline;  ///< A worker reads each path once.
  int step = 0;
  std::vector<std::string> inputs = {};  ///< Whole, in the order of their names.
  Runnable variant = {};
  SampleShape slabs = {};        ///< One task gets all of them.
  std::uint8_t poison = 0;       ///< What outputs hold beforehand.
  std::uint8_t input_guard = 0;  ///< What lies on either side of each input.

  [[nodiscard]] Message to_message() const;
  static GuardedRun from_message(Message message);
};

}  // namespace kiln::tune
