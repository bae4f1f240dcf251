#include <memory>
#include <utility>

#include "formats/array_files.hpp"
#include "formats/convert.hpp"
#include "kiln/error.hpp"
#include "operations.hpp"

namespace kiln::io {
namespace {

class ReadTask : public Task {
 public:
  explicit ReadTask(std::shared_ptr<const formats::ArrayReader> reader) : reader_(std::move(reader)) {}
  void run(const Slab& slab) override { reader_->read(slab.output("array")); }

 private:
  std::shared_ptr<const formats::ArrayReader> reader_;
};

std::optional<DType> dtype_param(const Step& step, std::string_view name) {
  return step.param(name).is_null() ? std::nullopt : parse_dtype(step.param(name).as_string());
}

std::optional<formats::FlatLayout> raw_layout(const Step& step) {
  const Value& shape = step.param("shape");
  const std::optional<DType> dtype = dtype_param(step, "raw_dtype");
  if (shape.is_null() || !dtype) {
    for (const char* name : {"shape", "raw_dtype", "byte_order", "offset"}) {
      if (step.param(name).is_null()) continue;
      step.refuse_param(name, "this describes a raw file, which needs both `shape` and `raw_dtype`");
    }
    return std::nullopt;
  }
  formats::FlatLayout layout{*dtype, {}};
  for (const Value& size : shape.as_list()) {
    if (size.as_int() < 1) step.refuse_param("shape", "every size must be at least 1");
    layout.shape.push_back(size.as_int());
  }
  if (!step.param("offset").is_null()) layout.offset = step.param("offset").as_int();
  layout.byte_order = step.param("byte_order") == "big" ? std::endian::big : std::endian::little;
  return layout;
}

void name_axes(const Step& step, const std::string& source, ArraySpec& spec) {
  if (step.param("axes").is_null()) return;
  const Value::List& names = step.param("axes").as_list();
  if (names.size() != spec.axes.size()) {
    step.refuse_param("axes", fmt::format("{} holds {}, which has {} axes, not {}", source, spec.to_string(),
                                          spec.rank(), names.size()));
  }
  for (int axis = 0; axis < spec.rank(); ++axis) {
    spec.axes[axis].name = names[axis].as_string();
    if (spec.find_axis(spec.axes[axis].name) != axis) {
      step.refuse_param("axes", fmt::format("two axes are called '{}'", spec.axes[axis].name));
    }
  }
}

}  // namespace

Plan plan_read(Step& step) {
  const Value& dataset = step.param("dataset");
  const std::shared_ptr<const formats::ArrayReader> reader = formats::open_array(
      step.path("path"), {.dataset = dataset.is_null() ? "" : dataset.as_string(), .raw = raw_layout(step)});
  for (const std::filesystem::path& file : reader->files()) step.also_reads(file);

  ArraySpec spec = reader->spec();
  spec.dtype = dtype_param(step, "dtype").value_or(spec.dtype);
  if (!formats::can_convert(reader->spec().dtype, spec.dtype)) {
    step.refuse_param("dtype", fmt::format("{} holds complex numbers, which cannot become {}", reader->name(),
                                           name_of(spec.dtype)));
  }
  name_axes(step, reader->name(), spec);

  Plan plan;
  plan.outputs["array"] = std::move(spec);
  for (const auto& [axis, granule] : reader->stream_axes()) {
    plan.splits.push_back({.axes = {{"array", axis}}, .granule = granule});
  }
  plan.sharing = Sharing::parallel;
  plan.start = [reader](Context&) { return std::make_unique<ReadTask>(reader); };
  return plan;
}

}  // namespace kiln::io
