// kiln._engine. python/kiln/_engine.pyi describes it.
#include <nanobind/nanobind.h>

#include "bound_call.hpp"
#include "call/embedded_run.hpp"
#include "core/files.hpp"
#include "core/system.hpp"
#include "descriptions.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"
#include "unlocked.hpp"

namespace kiln::python {
namespace {

struct Session {
  std::shared_ptr<Caller> caller = std::make_shared<Caller>(default_plugin_path(), default_cache_folder());
};

const char* exception_for(Status status) {
  switch (status) {
    case Status::bad_input:
      return "InputError";
    case Status::compile:
      return "CompileError";
    case Status::out_of_memory:
      return "OutOfMemoryError";
    case Status::device_fault:
      return "DeviceError";
    default:
      return "Error";
  }
}

void translate_errors(const std::exception_ptr& thrown, void* errors) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const nb::object type = nb::handle(static_cast<PyObject*>(errors)).attr(exception_for(error.status()));
    PyErr_SetObject(type.ptr(), to_str(error.what()).ptr());
  }
}

// It may wait for another thread, which may be waiting for a GPU.
template <class Question>
nb::object ask_unlocked(const Question& question) {
  Value answer;
  run_unlocked([&](const IsInterrupted&) { answer = question(); });
  return from_value(answer);
}

nb::str run_file(const nb::str& pipeline, const nb::dict& variables, const nb::str& device,
                 std::size_t memory, bool resume, const nb::dict& sweeps, const nb::str& report_path) {
  EmbeddedRun run{text_of(pipeline), {}, text_of(device), {.memory = memory, .resume = resume}};
  for (const auto [key, value] : variables)
    run.variables.emplace_back(text_of(key), to_value(value, text_of(key)));
  run.sweeps = to_value(sweeps, "sweep").as_map();
  run.report = text_of(report_path);
  std::string report;
  run_unlocked(
      [&](const IsInterrupted& is_interrupted) { report = to_json(run_embedded(run, is_interrupted)); });
  return to_str(report);
}

void bind_session(nb::module_& module) {
  nb::class_<Session>(module, "Session")
      .def(nb::init<>())
      .def("plugins",
           [](Session& self) {
             const std::vector<std::string> names = self.caller->plugin_names();
             return from_value(Value::List(names.begin(), names.end()));
           })
      .def("manifest",
           [](Session& self, const nb::str& plugin) {
             return ask_unlocked(
                 [&, name = text_of(plugin)] { return describe(self.caller->manifest(name)); });
           })
      .def("default_device",
           [](Session& self) { return ask_unlocked([&] { return self.caller->device("auto")->id(); }); })
      .def("release_memory",
           [](Session& self) { run_unlocked([&](const IsInterrupted&) { self.caller->release_memory(); }); })
      // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): that is its purpose.
      .def("abandon", [](Session& self) { static_cast<void>(new Session(self)); })
      .def("bind",
           [](Session& self, const nb::str& operation, const nb::str& device, const nb::list& inputs,
              const nb::dict& params) { return BoundCall(self.caller, operation, device, inputs, params); });

  nb::class_<BoundCall>(module, "Call")
      .def("outputs", &BoundCall::outputs)
      .def("allocate", &BoundCall::allocate)
      .def("run", &BoundCall::run);
}

void bind_spec(nb::module_& module) {
  nb::class_<Spec>(module, "Spec")
      .def("__init__",
           [](Spec* self, const nb::dict& description, const nb::tuple& sizes) {
             Shape shape;
             for (const nb::handle size : sizes) shape.push_back(nb::cast<std::int64_t>(size));
             new (self)
                 Spec{std::make_shared<ArraySpec>(spec_from(to_value(description, "metadata"), shape))};
           })
      .def("shape",
           [](const Spec& self) {
             const Shape shape = self.spec->shape();
             return from_value(Value::List(shape.begin(), shape.end()));
           })
      .def("describe", [](const Spec& self) { return from_value(describe(*self.spec)); });
}

void bind(nb::module_& module) {
  // What a program still holds at its exit is no leak.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate_errors, nb::module_::import_("kiln._errors").release().ptr());
  bind_spec(module);
  bind_session(module);
  module.attr("version") = to_str(version());
  module.attr("prefix") = to_str(install_prefix().string());
  module.def("run", run_file);
  module.def("parse_bytes", [](const nb::str& text) { return parse_bytes(text_of(text)).value_or(0); });
  module.def("stop_other_threads", stop_other_threads);
  module.def("forget_other_threads", forget_other_threads);
}

}  // namespace
}  // namespace kiln::python

NB_MODULE(_engine, module) { kiln::python::bind(module); }
