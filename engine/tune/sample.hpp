// The real data on which a step's variants are checked and timed.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "pipeline/run.hpp"
#include "tune/descriptor.hpp"

namespace kiln::tune {

/// Which of a step's items are used.
struct SampleShape {
  int split = -1;
  /// The first is timed. The second, where the step can be cut, is of an odd size and lies within the first.
  std::vector<Range> slabs = {{0, 1}};
};

/// A slab from the middle of the data, of the size that a run of `pipeline` would use for the step.
SampleShape choose_sample(const Pipeline& pipeline, int step, const Budget& budget);

/// The step's slabs, with every port's shape but no address.
std::vector<Slab> describe_slabs(const Pipeline& pipeline, int step, const SampleShape& shape);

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

/// Runs the steps that feed `step`, on as few items as they allow. Nothing is written.
Sample capture_sample(Engine& engine, const Pipeline& pipeline, int step, const SampleShape& shape,
                      Device& device, const RunOptions& options);

}  // namespace kiln::tune
