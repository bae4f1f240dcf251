// image.label: gives the parts that image.label_parts found their components' labels.
#include <algorithm>
#include <bit>
#include <kiln/error.hpp>
#include <kiln/sizes.hpp>
#include <span>

#include "common/params.hpp"
#include "kernels/label/records.cuh"
#include "measure/masked.hpp"
#include "operations.hpp"

namespace kiln::image {
namespace label {
namespace {

using namespace ::image::label;

struct MergeTable {
  int parts;
  std::span<const Merge> merges;

  static MergeTable in(const ArrayView& array) {
    const auto* rows = array.as<const Merge>();
    if (rows[0].label < 0 || rows[0].into < 0 || rows[0].into >= array.shape[0]) refuse_it();
    const MergeTable table{rows[0].label, {rows + 1, static_cast<std::size_t>(rows[0].into)}};
    int before = 0;
    for (const Merge& merge : table.merges) {
      if (merge.label <= before || merge.label > table.parts || merge.into < 1 || merge.into >= merge.label)
        refuse_it();
      before = merge.label;
    }
    return table;
  }

  [[noreturn]] static void refuse_it() { refuse("the input 'merges' is not a table from image.label_parts"); }
};

class LabelTask : public Task {
 public:
  explicit LabelTask(Context& context) : context_(context) {}

  void run(const Slab& slab) override {
    const ArrayView& parts = slab.input("parts");
    const ArrayView& labels = slab.output("labels");
    if (parts.elements() == 0) return;
    if (targets_.bytes() == 0) upload(MergeTable::in(slab.input("merges")));
    if (targets_.bytes() == 0) return context_.copy(labels.data, parts.data, parts.bytes());
    context_.launch("renumber",
                    {{"parts", parts.data},
                     {"labels", labels.data},
                     {"count", parts.elements()},
                     {"merged", merged_},
                     {"entries", static_cast<std::int64_t>(merged_.bytes() / sizeof(MergedLabels))},
                     {"targets", targets_}});
  }

  void finish(const Slab& whole_ports) override {
    const MergeTable table = MergeTable::in(whole_ports.input("merges"));
    context_.report("count", table.parts - std::ssize(table.merges));
  }

 private:
  void upload(const MergeTable& table) {
    if (table.merges.empty()) return;
    std::vector<MergedLabels> merged(table.parts / word_bits + 1);
    for (const Merge& merge : table.merges)
      merged[merge.label / word_bits].marks |= 1U << merge.label % word_bits;
    for (std::size_t i = 1; i < merged.size(); ++i)
      merged[i].before = merged[i - 1].before + std::popcount(merged[i - 1].marks);
    std::vector<int> targets;
    targets.reserve(table.merges.size());
    for (const Merge& merge : table.merges) {
      const MergedLabels& near = merged[merge.into / word_bits];
      const unsigned lower_bits = (1U << merge.into % word_bits) - 1;
      targets.push_back(merge.into - static_cast<int>(near.before) - std::popcount(near.marks & lower_bits));
    }
    merged_ = context_.upload(merged);
    targets_ = context_.upload(targets);
  }

  Context& context_;
  Buffer merged_;
  Buffer targets_;
};

}  // namespace
}  // namespace label

Plan plan_label(Step& step) {
  measure::check_same_shape(step, "parts", "image");
  const Shape table = step.input("merges").shape();
  if (table[0] < 1 || table[1] != 2) label::MergeTable::refuse_it();
  step.use("renumber");
  const ArraySpec& image = step.input("image");

  Plan plan;
  (plan.outputs["labels"] = image).dtype = DType::int32;
  plan.splits = halo_splits({"image", "parts", "labels"}, Shape(image.rank(), 0), Border::constant);
  // The tables are as large as the real numbers of parts and merges, which seldom come near their limits.
  plan.scratch_bytes = [bytes = image.elements() / 256](int, std::int64_t) {
    return 2 * buffer_bytes<char>(std::clamp<std::int64_t>(bytes, 1, 1 << 24));
  };
  plan.start = [](Context& context) { return std::make_unique<label::LabelTask>(context); };
  plan.sharing = Sharing::parallel;
  return plan;
}

}  // namespace kiln::image
