// The running half of an operation: the engine starts a task, hands it slabs in order, and finishes it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kiln/argument.hpp"
#include "kiln/array.hpp"
#include "kiln/resources.hpp"
#include "kiln/state.hpp"
#include "kiln/value.hpp"

namespace kiln {

/// The part of each array that a task works on at one time. Outputs arrive with undefined content.
struct Slab {
  /// The items to produce, along the chosen split. An unsplit step has the one item 0.
  Range items;
  /// Those of `items` that no other slab holds. It is smaller only where a later step asks for a halo.
  Range owned;
  std::map<std::string, ArrayView, std::less<>> inputs;
  /// A host operation is not asked for outputs that no step uses, unless it has only one.
  std::map<std::string, ArrayView, std::less<>> outputs;
  /// Every list arrives once, and in order, but not always with the item that yielded it. A slab may hold
  /// none.
  std::map<std::string, RaggedView, std::less<>> ragged_inputs = {};

  [[nodiscard]] const ArrayView& input(std::string_view port) const;
  [[nodiscard]] const ArrayView& output(std::string_view port) const;
  [[nodiscard]] const RaggedView& ragged_input(std::string_view port) const;
};

/// A task's way to the engine. Device work is queued, and runs in the order of the calls.
class Context {
 public:
  virtual ~Context() = default;

  /// The index in `Plan::splits` that the engine chose, or -1 if the step runs whole.
  [[nodiscard]] virtual int split() const = 0;
  /// No slab has more items than this.
  [[nodiscard]] virtual std::int64_t max_items() const = 0;

  /// Device memory. Declare it in `Plan::scratch_bytes`, so that slabs are sized to leave room for it.
  virtual Buffer allocate(std::size_t bytes) = 0;
  virtual std::unique_ptr<Texture> make_texture(const TextureSpec& spec) = 0;
  virtual std::unique_ptr<Fft> make_fft(const FftSpec& spec) = 0;

  /// `host` may be reused as soon as this returns.
  virtual void upload(void* device, const void* host, std::size_t bytes) = 0;
  /// Waits for all queued work.
  virtual void download(void* host, const void* device, std::size_t bytes) = 0;
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
  virtual void fill(void* device, std::uint8_t byte, std::size_t bytes) = 0;

  /// Launches the variant that `Step::use` chose for `job`. The manifest's `args`, `grid`, `block` and
  /// `shared_bytes` pick from `arguments` by name, so they may hold more than one kernel needs.
  virtual void launch(std::string_view job, const std::vector<NamedArgument>& arguments) = 0;

  /// Room for the lists that this slab yields; the task fills in all of `data` and `offsets`. Call it in
  /// `Task::run`, at most once a slab for each port. Without the call the slab yields no lists.
  virtual RaggedView ragged_output(std::string_view port, std::int64_t lists, std::int64_t rows) = 0;
  /// Says, in a task's constructor or in `run`, that the step is done with every item from this one on: its
  /// source ran out, or it has enough. The smallest item wins, and the slab under way may still arrive, in
  /// pieces. Later steps get every list yielded so far; earlier ones stop unless another step needs them. It
  /// is an error if it would leave part of a dense array unwritten.
  virtual void end_at(std::int64_t item) = 0;

  /// Where to write the file or folder that an `output_path` parameter names. Nothing exists there yet,
  /// unless the task `continues`. The engine renames it when the whole run has succeeded.
  virtual std::filesystem::path stage_output(const std::filesystem::path& path) = 0;
  /// Whether another task of the step came first: in the run that is resumed, or on the leading device or
  /// rank. What that task staged before its `save`, or in its constructor, exists and must be kept. It may
  /// also hold anything that the task wrote later, up to the end of its `finish`.
  [[nodiscard]] virtual bool continues() const = 0;

  /// For slabs that take long: whether it is time to `save_within_slab`. It is cheap to ask.
  [[nodiscard]] virtual bool wants_save_within_slab() const = 0;
  virtual void save_within_slab(const State& state) = 0;
  /// What the run that is resumed saved last within a slab of exactly the items under way.
  [[nodiscard]] virtual std::optional<State> saved_within_slab() const = 0;

  /// Sets one of the step's `values` in the report.
  virtual void report(std::string_view name, Value value) = 0;
  virtual void warn(std::string message) = 0;
  /// Throws once the run is being given up. Call it inside long host loops.
  virtual void check_cancelled() const = 0;

  template <class T>
  Buffer upload(const std::vector<T>& values) {
    Buffer buffer = allocate(values.size() * sizeof(T));
    upload(buffer.data(), values.data(), buffer.bytes());
    return buffer;
  }
  template <class T>
  Buffer allocate(std::int64_t count) {
    return allocate(element_count({count}) * sizeof(T));
  }
  template <class T>
  std::vector<T> download(const void* device, std::int64_t count) {
    std::vector<T> values(count);
    if (count > 0) download(values.data(), device, values.size() * sizeof(T));
    return values;
  }
  template <class T>
  T download(const void* device) {
    T value{};
    download(&value, device, sizeof value);
    return value;
  }
};

/// One thread at a time calls a task. Its context outlives it.
class Task {
 public:
  virtual ~Task() = default;
  virtual void run(const Slab& slab) = 0;
  /// Called after the last slab, with the ports that are not split. Close files and report totals here.
  virtual void finish(const Slab& /*whole_ports*/) {}

  /// What the task has gathered so far, restored states included; see `Sharing`. It may be called after every
  /// slab, so it should cost little. Files must by then have been handed all that those slabs put in them.
  virtual State save(const Slab& /*whole_ports*/) { return {}; }
  /// Adds what another task saved to what this one has. It is called before the first slab, when only the
  /// outputs in `whole_ports` may be used, or between the last slab and `finish`.
  virtual void restore(const State& /*state*/, const Slab& /*whole_ports*/) {}
};

}  // namespace kiln
