// The buffers of a pass and the stages that fill them. Sizing a pass and running it use the same flow.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "pipeline/pass.hpp"

namespace kiln {

/// Slabs of one array, in one kind of memory.
struct Channel {
  PortId port;
  Cut cut;
  Memory memory = Memory::host;
  int producer = 0;                 ///< A stage.
  std::vector<int> consumers = {};  ///< Stages other than the producer.
  /// Whole, and filled in the first round: read from an earlier pass, or an early output. Other whole arrays
  /// are ready when their stage has finished.
  bool is_constant = false;
  bool is_transferred = false;  ///< Copied to or from the device.
  bool is_ragged = false;
};

/// Work that has its own thread, and so overlaps with every other stage.
struct Stage {
  enum class Kind { load, receive, host_step, upload, device_steps, download, keep, send };
  struct Member {
    const PassStep* step;
    std::map<std::string, int> inputs = {};  ///< Channels by port.
    std::map<std::string, int> outputs = {};
  };

  Kind kind;
  std::vector<Member> members = {};  ///< Of steps.
  int from = -1;                     ///< Of the other kinds: channels.
  int to = -1;
  bool is_resident = false;  ///< It loads or keeps an array that waits on the device.

  [[nodiscard]] bool uses_device() const {
    return is_resident || kind == Kind::upload || kind == Kind::device_steps || kind == Kind::download;
  }
};

struct MemoryNeed {
  std::size_t host = 0;
  std::size_t device = 0;
};

/// Refers to its pipeline and pass, and follows changes to the pass's slab size.
class Flow {
 public:
  /// The CPU back end works in host memory, so nothing is transferred for it.
  Flow(const Pipeline& pipeline, const Pass& pass, bool device_is_host);

  [[nodiscard]] const std::vector<Channel>& channels() const { return channels_; }
  [[nodiscard]] const std::vector<Stage>& stages() const { return stages_; }

  [[nodiscard]] Rounds rounds(const Channel& channel) const;
  [[nodiscard]] Rounds rounds(const Stage& stage) const;
  /// Two where one stage fills a slab while another drains the one before.
  [[nodiscard]] int copies(const Channel& channel) const;
  /// Of one copy; for a ragged array, as planned.
  [[nodiscard]] std::size_t bytes(const Channel& channel) const;
  /// A dense channel's content in one round, without its address.
  [[nodiscard]] ArrayView view(const Channel& channel, std::int64_t round) const;
  [[nodiscard]] MemoryNeed memory_need() const;

 private:
  void add_step(const PassStep& member);
  int stage_for(const PassStep& member);
  int channel_for(const PortId& port, Cut cut, Memory memory);
  int add_stage(Stage::Kind kind, int from, const Channel* to);
  void consume(int channel, int stage);
  [[nodiscard]] bool allows_pieces() const;
  [[nodiscard]] Rounds rounds(bool on_host) const;

  const Pipeline& pipeline_;
  const Pass& pass_;
  bool device_is_host_;
  bool allows_pieces_ = false;
  std::vector<Channel> channels_;
  std::vector<Stage> stages_;
  std::map<int, int> depths_;         // By step.
  std::map<int, int> device_stages_;  // By depth.
};

}  // namespace kiln
