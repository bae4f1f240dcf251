#include "track/finder.hpp"

#include <algorithm>
#include <cmath>
#include <kiln/sizes.hpp>
#include <numbers>

#include "common/harmonics.hpp"

namespace kiln::tract::track {
namespace {

// Records are scaled to a largest value of about 2 to this power, so that halves hold all that follows from
// them.
constexpr int signal_exponent = 10;
constexpr int coefficient_exponent = 6;

Sphere sphere_of(const Step& step) {
  const Value& sphere = step.param("sphere");
  return sphere.is_int() ? make_sphere(static_cast<int>(sphere.as_int())) : read_sphere(step.path("sphere"));
}

Rules peak_rules(const Step& step) {
  const double separation = step.param("min_separation_angle").as_number() * std::numbers::pi / 180;
  Rules rules{};
  // A peak must be too near to itself, in single precision too.
  rules.separation_cosine = static_cast<float>(std::min(std::cos(separation), 1 - 1e-6));
  rules.nearest_cosine = static_cast<float>(std::cos(separation / 2));
  rules.relative_peak = step.param("relative_peak_threshold").as<float>();
  rules.pmf_threshold = step.param("pmf_threshold").as<float>();
  return rules;
}

std::vector<float> sampling_table(const FinderPlan& plan) {
  const Matrix basis = harmonics_at(plan.source.order, plan.slots.vectors());
  std::vector<float> table = basis.transposed().to_floats();
  table.resize(round_up(basis.columns, column_multiple) * basis.rows);
  return table;
}

std::vector<float> vector_table(const Slots& slots) {
  std::vector<float> table;
  for (const Vector& vector : slots.vectors()) {
    table.insert(table.end(), vector.begin(), vector.end());
    table.push_back(0);
  }
  return table;
}

std::size_t record_bytes(const FinderPlan& plan) {
  return plan.source.grid.voxels() * plan.source.to_record.columns * (plan.stores_halves() ? 2 : 4);
}

}  // namespace

Value::Map FinderPlan::sizes() const {
  return {{"MODEL", static_cast<int>(source.model)},
          {"COEFFICIENTS", coefficient_count(source.order)},
          {"DIRECTIONS", source.directions},
          {"B0S", source.b0_count},
          {"SLOTS", slots.count()},
          {"DEGREE", slots.degree()}};
}

bool FinderPlan::stores_halves() const { return member(macros, "STORAGE").as_string() == "float16"; }

std::size_t FinderPlan::scratch_bytes() const {
  const std::int64_t count = slots.count();
  std::size_t bytes = buffer_bytes<std::byte>(record_bytes(*this)) + buffer_bytes<float>(1);
  for (const Matrix* matrix : {&source.to_record, &source.synthesis, &source.analysis})
    bytes += buffer_bytes<float>(std::ssize(matrix->values));
  // The tables of sampling, vectors, neighbours and cones.
  return bytes + buffer_bytes<float>(count * round_up(coefficient_count(source.order), column_multiple)) +
         buffer_bytes<float>(count * 4) + buffer_bytes<std::uint16_t>(count * round_up(slots.degree(), 8)) +
         buffer_bytes<std::uint32_t>(count * count / 32);
}

FinderPlan plan_finder(Step& step, OdfSource source, Rule rule, const Value::Map& further) {
  FinderPlan plan{std::move(source), Slots(sphere_of(step)), rule, peak_rules(step)};
  Value::Map constants = plan.sizes();
  constants.emplace_back("RULE", static_cast<int>(rule));
  constants.insert(constants.end(), further.begin(), further.end());
  plan.macros = step.use("track", {.constants = constants});
  step.use("track_magnitude");
  const DType stored = plan.stores_halves() ? DType::float16 : DType::float32;
  step.use("track_field", {.constants = {{"RECORD_T", kernel_type_of(stored)}}});
  return plan;
}

template <class Element>
const Element* Finder::keep(const std::vector<Element>& values) {
  return values.empty() ? nullptr : buffers_.emplace_back(context_.upload(values)).template as<Element>();
}

Finder::Finder(Context& context, const FinderPlan& plan) : context_(context), plan_(plan) {
  tables_ = {keep(plan.source.synthesis.to_floats()),
             keep(plan.source.analysis.to_floats()),
             keep(sampling_table(plan)),
             keep(vector_table(plan.slots)),
             keep(plan.slots.neighbours()),
             plan.rule == Rule::closest_peak ? nullptr : keep(plan.slots.cones(plan.rules.turn_cosine))};
}

Field Finder::unprepared(const Slab& slab) const {
  Field field{slab.input(plan_.source.port).data, {}, static_cast<float>(plan_.source.min_signal)};
  std::ranges::copy(plan_.source.grid.shape, field.shape);
  return field;
}

// A power of two, so that scaling rounds nothing.
double Finder::scale_for(const ArrayView& image) {
  const Buffer bits = context_.upload(std::vector<float>{0});
  context_.launch("track_magnitude", {{"values", image.data}, {"count", image.elements()}, {"bits", bits}});
  int exponent = 0;
  std::frexp(context_.download<float>(bits.data()), &exponent);
  const int wanted = plan_.source.model == Model::given ? coefficient_exponent : signal_exponent;
  return std::ldexp(1.0, std::min(wanted - exponent, 100));
}

void Finder::prepare(const Slab& slab) {
  if (field_.records != nullptr) return;
  const ArrayView& image = slab.input(plan_.source.port);
  const double scale = scale_for(image);
  Matrix to_record = plan_.source.to_record;
  for (double& entry : to_record.values) entry *= scale;
  field_ = unprepared(slab);
  field_.min_signal = static_cast<float>(std::clamp(plan_.source.min_signal * scale, 1e-15, 1e15));
  field_.records = buffers_.emplace_back(context_.allocate(record_bytes(plan_))).data();
  context_.launch("track_field", {{"image", image.data},
                                  {"voxels", plan_.source.grid.voxels()},
                                  {"volumes", to_record.rows},
                                  {"matrix", keep(to_record.to_floats())},
                                  {"record_size", to_record.columns},
                                  {"records", field_.records}});
}

void Finder::launch(const StopMap& stop, const Batch& batch, const Probe& probe) const {
  context_.launch("track", {{"field", field_},
                            {"tables", tables_},
                            {"rules", plan_.rules},
                            {"stop", stop},
                            {"batch", batch},
                            {"probe", probe},
                            {"count", std::int64_t{batch.count} + probe.count}});
}

}  // namespace kiln::tract::track
