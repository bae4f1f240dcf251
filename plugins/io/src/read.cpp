#include <memory>
#include <utility>

#include "formats/array_files.hpp"
#include "formats/convert.hpp"
#include "kiln/error.hpp"
#include "operations.hpp"

namespace kiln::io {
namespace {

std::optional<formats::FlatLayout> raw_layout(const Step& step) {
  if (step.has_param("shape") && step.has_param("raw_dtype")) {
    return formats::FlatLayout{step.param("raw_dtype").as<DType>(), step.param("shape").as<Shape>(),
                               step.param("offset").value_or<std::int64_t>(0),
                               step.param("byte_order") == "big" ? std::endian::big : std::endian::little};
  }
  for (const char* name : {"shape", "raw_dtype", "byte_order", "offset"}) {
    if (!step.has_param(name)) continue;
    step.refuse_param(name, "this describes a raw file, which needs both `shape` and `raw_dtype`");
  }
  return std::nullopt;
}

void name_axes(const Step& step, const std::string& source, ArraySpec& spec) {
  if (!step.has_param("axes")) return;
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
  const std::shared_ptr<const formats::ArrayReader> reader =
      formats::open_array(step.path("path"), {.dataset = step.param("dataset").value_or<std::string>(""),
                                              .raw = raw_layout(step),
                                              .is_sparse = step.param("sparse").as_bool()});
  for (const std::filesystem::path& file : reader->files()) step.also_reads(file);

  ArraySpec spec = reader->spec();
  spec.dtype = step.param("dtype").value_or(spec.dtype);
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
  plan.start = for_each_slab([reader](Context&, const Slab& slab) { reader->read(slab.output("array")); });
  return plan;
}

}  // namespace kiln::io
