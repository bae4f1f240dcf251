#include <memory>
#include <utility>

#include "formats/array_files.hpp"
#include "kiln/error.hpp"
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

int preview_axis(const Step& step) {
  const ArraySpec& array = step.input("array");
  const Value& axis = step.param("axis");
  if (axis.is_int() && axis.as_int() >= 0 && axis.as_int() < array.rank())
    return static_cast<int>(axis.as_int());
  const std::optional<int> named = array.find_axis(axis.to_string());
  if (!named)
    step.refuse_param("axis", fmt::format("{} has no axis '{}'", array.to_string(), axis.to_string()));
  return named.value_or(0);
}

std::array<double, 2> rising_pair(const Step& step, std::string_view name) {
  const Value::List& pair = step.param(name).as_list();
  if (pair.size() != 2 || !(pair[0].as_number() < pair[1].as_number())) {
    step.refuse_param(name, "expected two numbers, the smaller first");
  }
  return {pair[0].as_number(), pair[1].as_number()};
}

}  // namespace

Plan plan_write(Step& step) {
  const Value& dataset = step.param("dataset");
  return plan_output(step, {.dataset = dataset.is_null() ? "" : dataset.as_string()});
}

Plan plan_preview(Step& step) {
  if (formats::format_of(step.path("path")) != formats::Format::png) {
    step.refuse_param("path", "a preview's name must end in .png");
  }
  formats::PreviewOptions options{.axis = preview_axis(step),
                                  .percentiles = rising_pair(step, "percentiles")};
  if (options.percentiles[0] < 0 || options.percentiles[1] > 100) {
    step.refuse_param("percentiles", "percentiles lie between 0 and 100");
  }
  if (!step.param("index").is_null()) options.index = step.param("index").as_int();
  if (!step.param("window").is_null()) options.window = rising_pair(step, "window");
  return plan_output(step, {.preview = options});
}

}  // namespace kiln::io
