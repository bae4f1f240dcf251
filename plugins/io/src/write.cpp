#include <memory>
#include <utility>

#include "formats/array_files.hpp"
#include "kiln/params.hpp"
#include "operations.hpp"

namespace kiln::io {
namespace {

class WriteTask : public Task {
 public:
  explicit WriteTask(std::unique_ptr<formats::ArrayWriter> writer) : writer_(std::move(writer)) {}
  void run(const Slab& slab) override { writer_->write(slab.input("array")); }
  void finish(const Slab& /*whole_ports*/) override { writer_->close(); }

  /// The output itself holds all that has been gathered.
  State save(const Slab& /*whole_ports*/) override {
    writer_->flush();
    return {};
  }

 private:
  std::unique_ptr<formats::ArrayWriter> writer_;
};

Plan plan_output(const Step& step, const formats::WriteOptions& options) {
  const std::filesystem::path path = step.path("path");
  formats::WritePlan output = formats::plan_array_output(path, step.input("array"), options);
  Plan plan;
  for (const int axis : output.stream_axes) plan.splits.push_back({.axes = {{"array", axis}}});
  plan.sharing = Sharing::parallel;
  plan.start = [path, open = std::move(output.open)](Context& context) {
    const auto opening = context.continues() ? formats::Opening::join : formats::Opening::create;
    return std::make_unique<WriteTask>(open(context.stage_output(path), opening));
  };
  return plan;
}

}  // namespace

Plan plan_write(Step& step) {
  return plan_output(step, {.dataset = step.param("dataset").value_or<std::string>("")});
}

Plan plan_preview(Step& step) {
  formats::PreviewOptions options{.axis = axis_param(step, "axis", step.input("array")),
                                  .index = step.param("index").as<std::optional<std::int64_t>>(),
                                  .percentiles = rising_pair_param(step, "percentiles")};
  if (step.has_param("window")) options.window = rising_pair_param(step, "window");
  return plan_output(step, {.preview = options});
}

}  // namespace kiln::io
