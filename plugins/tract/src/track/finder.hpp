// What the kernels need to find a direction anywhere in an image.
#pragma once

#include <kiln/plan.hpp>
#include <memory>
#include <vector>

#include "track/odf_source.hpp"
#include "track/slots.hpp"

namespace kiln::tract::track {

struct FinderPlan {
  OdfSource source;
  Slots slots;
  Rule rule;
  Rules rules;
  Value::Map macros = {};  ///< Of the job `track`.

  /// The sizes of kernels/track/sizes.cuh.
  [[nodiscard]] Value::Map sizes() const;
  [[nodiscard]] bool stores_halves() const;
  [[nodiscard]] std::size_t scratch_bytes() const;
};

/// Reads the parameters of the sphere and of peaks, and declares the jobs. Of the rules, those of steps are
/// left to the caller. `further` holds the constants PROBE and STOP_T.
FinderPlan plan_finder(Step& step, OdfSource source, Rule rule, const Value::Map& further);

/// The tables on the device.
class Finder {
 public:
  Finder(Context& context, const FinderPlan& plan);

  /// Makes the records of the slab's image, unless they are made.
  void prepare(const Slab& slab);
  /// The job `track`, which takes a batch or a probe.
  void launch(const StopMap& stop, const Batch& batch, const Probe& probe) const;

  [[nodiscard]] const Tables& tables() const { return tables_; }
  /// The image itself, in place of its records.
  [[nodiscard]] Field unprepared(const Slab& slab) const;

 private:
  template <class Element>
  const Element* keep(const std::vector<Element>& values);
  [[nodiscard]] double scale_for(const ArrayView& image);

  Context& context_;
  const FinderPlan& plan_;
  std::vector<Buffer> buffers_;
  Tables tables_{};
  Field field_{};
};

}  // namespace kiln::tract::track
