#include "pipeline/report.hpp"

#include "core/system.hpp"
#include "kiln/json.hpp"

namespace kiln {
namespace {

constexpr int report_version = 1;

Value to_value(const std::string& text) { return text; }

Value to_value(const KernelReport& kernel) {
  return Value::Map{{"name", kernel.name},         {"macros", kernel.macros},
                    {"origin", kernel.origin},     {"accuracy", kernel.accuracy},
                    {"launches", kernel.launches}, {"seconds", kernel.seconds}};
}

Value to_value(const StepReport& step);
Value to_value(const PassReport& pass);

template <class T>
Value to_list(const std::vector<T>& items) {
  Value::List list;
  for (const T& item : items) list.push_back(to_value(item));
  return list;
}

Value to_value(const StepReport& step) {
  return Value::Map{{"id", step.id},
                    {"op", step.op},
                    {"seconds", step.seconds},
                    {"values", step.values},
                    {"kernels", to_list(step.kernels)}};
}

Value to_value(const PassReport& pass) {
  return Value::Map{{"steps", to_list(pass.steps)}, {"items", pass.items}, {"slab_items", pass.slab_items},
                    {"members", pass.members},      {"kept", pass.kept},   {"seconds", pass.seconds}};
}

}  // namespace

std::string to_json(const Report& report) {
  return to_json(
      Value::Map{{"version", report_version},
                 {"kiln", std::string(version())},
                 {"device", report.device},
                 {"device_name", report.device_name},
                 {"seconds", report.seconds},
                 {"compile_seconds", report.compile_seconds},
                 {"upload_seconds", report.upload_seconds},
                 {"download_seconds", report.download_seconds},
                 {"peak_device_bytes", report.peak_device_bytes},
                 {"cache", Value::Map{{"hits", report.cache_hits}, {"misses", report.cache_misses}}},
                 {"resumed_items", report.resumed_items},
                 {"warnings", to_list(report.warnings)},
                 {"outputs", to_list(report.outputs)},
                 {"steps", to_list(report.steps)},
                 {"passes", to_list(report.passes)}});
}

}  // namespace kiln
