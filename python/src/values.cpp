#include "values.hpp"

#include "kiln/error.hpp"

namespace kiln::python {
namespace {

// Lists that hold themselves end here.
constexpr int most_nesting = 32;

nb::object checked(PyObject* result) {
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

std::string bytes_of(nb::handle text) {
  Py_ssize_t size = 0;
  if (const char* bytes = PyUnicode_AsUTF8AndSize(text.ptr(), &size))
    return {bytes, static_cast<std::size_t>(size)};
  PyErr_Clear();
  const auto bytes =
      nb::borrow<nb::bytes>(checked(PyUnicode_AsEncodedString(text.ptr(), "utf-8", "surrogateescape")));
  return {bytes.c_str(), bytes.size()};
}

Value integer_of(nb::handle object) {
  int overflow = 0;
  const long long integer = PyLong_AsLongLongAndOverflow(object.ptr(), &overflow);
  return overflow == 0 ? Value(integer) : Value(text_of(nb::str(object)));
}

Value convert(nb::handle object, std::string_view argument, int depth) {
  PyObject* raw = object.ptr();
  if (object.is_none()) return {};
  if (PyBool_Check(raw)) return raw == Py_True;
  if (PyLong_Check(raw)) return integer_of(object);
  if (PyFloat_Check(raw)) return PyFloat_AsDouble(raw);
  if (PyUnicode_Check(raw)) return text_of(object);
  if (depth == most_nesting) refuse("'{}' is nested too deeply", argument);
  if (PyList_Check(raw) || PyTuple_Check(raw)) {
    Value::List list;
    for (const nb::handle item : object) list.push_back(convert(item, argument, depth + 1));
    return list;
  }
  if (PyDict_Check(raw)) {
    Value::Map map;
    for (const auto [key, item] : nb::borrow<nb::dict>(object))
      map.emplace_back(text_of(nb::str(key)), convert(item, argument, depth + 1));
    return map;
  }
  const nb::module_ plain = nb::module_::import_("kiln._plain");
  return convert(plain.attr("simplify")(object, to_str(argument)), argument, depth + 1);
}

}  // namespace

std::string text_of(nb::handle text) {
  std::string bytes = bytes_of(text);
  // The system would take a path to end there.
  if (bytes.find('\0') != std::string::npos)
    refuse("a text cannot hold a null character: {}", nb::repr(text).c_str());
  return bytes;
}

nb::str to_str(std::string_view text) {
  return nb::borrow<nb::str>(checked(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "surrogateescape")));
}

Value to_value(nb::handle object, std::string_view argument) { return convert(object, argument, 0); }

nb::object from_value(const Value& value) {
  if (value.is_bool()) return nb::bool_(value.as_bool());
  if (value.is_int()) return nb::int_(value.as_int());
  if (value.is_number()) return nb::float_(value.as_number());
  if (value.is_string()) return to_str(value.as_string());
  if (value.is_list()) {
    nb::list list;
    for (const Value& item : value.as_list()) list.append(from_value(item));
    return list;
  }
  if (value.is_null()) return nb::none();
  const nb::dict map;
  for (const auto& [key, item] : value.as_map()) map[to_str(key)] = from_value(item);
  return map;
}

}  // namespace kiln::python
