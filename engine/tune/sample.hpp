// The real data on which a step's variants are checked and timed.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "pipeline/run.hpp"
#include "tune/descriptor.hpp"

namespace kiln::tune {

struct ListCount {
  std::int64_t lists = 0;
  std::int64_t rows = 0;
};

/// Which of a step's items are used.
struct SampleShape {
  int split = -1;
  /// The first is timed. The second, where the step can be cut, is of an odd size and lies within the first.
  std::vector<Range> slabs = {{0, 1}};
  /// For each ragged input, what it holds in each slab.
  std::map<std::string, std::vector<ListCount>> lists = {};
};

/// A slab from the middle of the data, of the size that a run of `pipeline` would use for the step. A step
/// with ragged ports gets the first items, since there may be none in the middle.
SampleShape choose_sample(const Pipeline& pipeline, int step, const Budget& budget);

/// The step's slabs, with every port's shape but no address. A ragged input is two dense ones, its rows and
/// its offsets, and ragged outputs are left out.
std::vector<Slab> describe_slabs(const Pipeline& pipeline, int step, const SampleShape& shape);
/// The name of the input that holds a ragged input's offsets.
std::string offsets_of(const std::string& port);
/// The slab as a task takes it.
Slab with_ragged_inputs(const Slab& described);
/// The ports that the split does not cut, as `Task::finish` takes them.
Slab whole_ports_of(const Slab& slab, const Plan& plan, int split);

/// The inputs of the slabs, one after the other, in a file in memory that other processes can map.
class Sample {
 public:
  /// Makes the file, with undefined content.
  explicit Sample(std::vector<Slab> slabs);
  /// Maps the file that another process made for the same slabs.
  Sample(std::vector<Slab> slabs, Descriptor file);

  [[nodiscard]] const std::vector<Slab>& slabs() const { return slabs_; }
  [[nodiscard]] const Descriptor& file() const { return file_; }

 private:
  void map(int protection);

  std::vector<Slab> slabs_;
  Descriptor file_;
  std::shared_ptr<void> mapping_;
};

/// Runs the steps that feed `step`, on as few items as they allow. Nothing is written. Sets `shape.lists`.
Sample capture_sample(Engine& engine, const Pipeline& pipeline, int step, SampleShape& shape, Device& device,
                      const RunOptions& options);

}  // namespace kiln::tune
