#include <memory>
#include <utility>

#include "formats/array_files.hpp"
#include "operations.hpp"

namespace kiln::io {
namespace {

class WriteTask : public Task {
 public:
  explicit WriteTask(std::unique_ptr<formats::ArrayWriter> writer) : writer_(std::move(writer)) {}
  void run(const Slab& slab) override { writer_->write(slab.input("array")); }
  void finish(const Slab& /*whole_ports*/) override { writer_->close(); }

 private:
  std::unique_ptr<formats::ArrayWriter> writer_;
};

Plan plan_output(const std::filesystem::path& path, formats::WritePlan output) {
  Plan plan;
  for (const int axis : output.stream_axes) plan.splits.push_back({.axes = {{"array", axis}}});
  plan.start = [path, create = std::move(output.create)](Context& context) {
    return std::make_unique<WriteTask>(create(context.stage_output(path)));
  };
  return plan;
}

}  // namespace

Plan plan_write(Step& step) {
  const std::filesystem::path path = step.path("path");
  const Value& dataset = step.param("dataset");
  return plan_output(path, formats::plan_array_output(path, step.input("array"),
                                                      dataset.is_null() ? "" : dataset.as_string()));
}

}  // namespace kiln::io
