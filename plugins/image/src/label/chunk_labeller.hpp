#pragma once

#include <cstdint>
#include <kiln/plan.hpp>
#include <vector>

#include "kernels/label/records.cuh"

namespace kiln::image::label {

using namespace ::image::label;

/// An image as planes along its first axis. Those of a 2-D image have one row.
struct LabelSetup {
  DType dtype;
  std::int64_t planes;
  std::int64_t rows;
  std::int64_t columns;
  int connectivity;
  bool by_value;

  /// Also declares the jobs.
  static LabelSetup of(Step& step);

  [[nodiscard]] std::int64_t plane_size() const { return rows * columns; }
  [[nodiscard]] std::int64_t plane_words() const { return rows * ceil_div(columns, word_bits); }
  /// The new planes that are labelled at once, out of a slab's.
  [[nodiscard]] std::int64_t chunk_planes(std::int64_t slab_planes) const;
};

/// Labels planes on the device, going on from the labels of the plane before them.
class ChunkLabeller {
 public:
  struct Found {
    std::int64_t new_labels;
    std::vector<Merge> merges;  ///< In no order, and with repeats.
  };

  static std::size_t scratch_bytes(const LabelSetup& setup, std::int64_t most_planes);
  ChunkLabeller(Context& context, const LabelSetup& setup, std::int64_t most_planes);

  /// If there are `known_labels`, they are those of the plane that precedes `image` in memory. New labels
  /// follow the `used` ones.
  Found label(const std::byte* image, std::int64_t planes, const std::int32_t* known_labels,
              std::int64_t used, std::int32_t* labels);

 private:
  Context& context_;
  LabelSetup setup_;
  Buffer words_;
  Buffer parents_;
  Buffer roots_;
  Buffer sections_;
  Buffer counts_;  // The merges, and each chapter's roots.
  Buffer merges_;
};

}  // namespace kiln::image::label
