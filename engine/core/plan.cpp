#include "kiln/plan.hpp"

#include <memory>
#include <utility>

namespace kiln {
namespace {

class SlabTask : public Task {
 public:
  SlabTask(Context& context, std::shared_ptr<const SlabFunction> work)
      : context_(context), work_(std::move(work)) {}
  void run(const Slab& slab) override { (*work_)(context_, slab); }

 private:
  Context& context_;
  std::shared_ptr<const SlabFunction> work_;
};

}  // namespace

StartFunction for_each_slab(SlabFunction work) {
  return [shared = std::make_shared<const SlabFunction>(std::move(work))](Context& context) {
    return std::make_unique<SlabTask>(context, shared);
  };
}

}  // namespace kiln
