#include "author/made_up_cases.hpp"

#include <algorithm>
#include <cmath>

#include "core/named.hpp"
#include "kiln/error.hpp"

namespace kiln::author {
namespace {

const std::vector<DType> usual_dtypes = {DType::float32, DType::uint8, DType::float64};

// Large and odd; long on the last axis; long on the first; aligned, which some variants need; one element.
const std::vector<std::vector<Shape>> shapes_by_rank = {
    {Shape{}},
    {{10007}, {7}, {4096}, {1}},
    {{67, 131}, {3, 1031}, {261, 5}, {64, 128}, {1, 1}},
    {{19, 23, 37}, {3, 5, 261}, {67, 3, 5}, {8, 16, 32}, {1, 1, 1}}};
// For inputs whose sizes may have to agree in ways that the manifest does not tell.
const std::vector<Shape> sides_by_rank = {
    {1}, {10007, 7, 4096, 1}, {67, 3, 64, 1}, {23, 3, 16, 1}, {7, 4, 1}};

// With float32 first, since messages tell of the first case.
std::vector<DType> dtypes_of(const Port& port) {
  std::vector<DType> dtypes = port.dtypes.empty() ? usual_dtypes : port.dtypes;
  std::ranges::stable_partition(dtypes, [](DType dtype) { return dtype == DType::float32; });
  return dtypes;
}

Value guess_value(const Param& param) {
  using Scalar = ParamType::Scalar;
  if (!param.choices.empty()) return param.choices[0];
  for (const ParamType& type : param.types) {
    if (type.is_list || type.scalar > Scalar::float64) continue;
    if (type.scalar == Scalar::boolean) return true;
    const double least = param.min.value_or(-INFINITY);
    const double most = param.max.value_or(INFINITY);
    if (type.scalar <= Scalar::int64) return std::llround(std::min(std::max(3.0, least), most));
    return param.min && param.max ? (least + most) / 2 : std::min(std::max(1.5, least + 0.5), most - 0.5);
  }
  refuse("no value can be made up for its parameter '{}'", param.name);
}

// A halo or a tile that fits only the default shows at a greater value. A count of iterations must stay
// small.
std::optional<Value> other_value(const Param& param) {
  using Scalar = ParamType::Scalar;
  constexpr double small = 64;
  if (!param.fallback || param.types.size() != 1 || param.types[0].is_list) return std::nullopt;
  Diagnostics checked_already;
  const Value usual = read_param_value(param, *param.fallback, checked_already).value().value;
  if (usual.is_bool()) return !usual.as_bool();
  const Scalar type = param.types[0].scalar;
  if (!usual.is_int() || (type != Scalar::int32 && type != Scalar::int64)) return std::nullopt;
  const double most = std::floor(param.max.value_or(INT32_MAX));
  if (usual.as_number() >= most) return std::nullopt;
  return most <= small ? static_cast<std::int64_t>(most) : usual.as_int() + 1;
}

int rank_near(const Port& port, int rank) {
  return port.ranks.empty() || contains(port.ranks, rank) ? rank : port.ranks[0];
}

std::vector<Shape> shapes_of_rank(std::size_t rank, bool are_cubes) {
  std::vector<Shape> shapes;
  if (are_cubes) {
    for (const std::int64_t side : sides_by_rank[std::min(rank, sides_by_rank.size() - 1)])
      shapes.emplace_back(rank, side);
    return shapes;
  }
  shapes = shapes_by_rank[std::min(rank, shapes_by_rank.size() - 1)];
  for (Shape& shape : shapes) shape.insert(shape.begin(), rank - shape.size(), 2);
  return shapes;
}

}  // namespace

std::vector<TestCase> make_up_cases(const Operation& operation) {
  TestCase plain{&operation};
  for (const Param& param : operation.params) {
    if (param.is_required()) plain.params.emplace_back(param.name, guess_value(param));
  }
  std::size_t most_dtypes = 1;
  for (const Port& port : operation.inputs) {
    if (is_required(port)) most_dtypes = std::max(most_dtypes, dtypes_of(port).size());
  }
  std::vector<TestCase> cases(most_dtypes, plain);
  for (const Port& port : operation.inputs) {
    if (port.from_operation.empty()) plain.inputs[port.name] = {};
    if (!is_required(port)) continue;
    for (std::size_t i = 0; i < cases.size(); ++i)
      cases[i].inputs[port.name].dtype = dtypes_of(port)[i % dtypes_of(port).size()];
  }
  if (plain.inputs.size() > cases[0].inputs.size()) cases.push_back(plain);
  // Host code may have rules among its parameters that the manifest does not tell.
  if (operation.has_host_code || operation.is_element_wise) return cases;
  TestCase other = cases[0];
  for (const Param& param : operation.params) {
    if (const auto value = other_value(param)) other.params.emplace_back(param.name, *value);
  }
  if (other.params.size() > plain.params.size()) cases.push_back(other);
  return cases;
}

std::vector<TestCase> with_shapes(TestCase open) {
  const Operation& operation = *open.operation;
  std::vector<const Port*> ports;
  for (const Port& port : operation.inputs) {
    if (!is_required(port) && !open.inputs.contains(port.name)) continue;
    TestInput& input = open.inputs[port.name];
    if (input.maker != nullptr) continue;
    if (!input.dtype && (input.file.empty() || port.dtypes.size() == 1)) input.dtype = dtypes_of(port)[0];
    if (!input.seed) input.seed = &port - operation.inputs.data();
    if (input.is_open()) ports.push_back(&port);
  }
  if (ports.empty()) return {open};

  std::vector<int> ranks = ports[0]->ranks.empty() ? std::vector{2, 1, 3} : ports[0]->ranks;
  if (const auto& axes = open.inputs[ports[0]->name].axes; !axes.empty())
    ranks = {static_cast<int>(axes.size())};
  std::vector<TestCase> cases;
  for (const int rank : ranks) {
    int highest = rank;
    bool are_cubes =
        ports.size() > 1 && !operation.is_element_wise && !contains(operation.split, Value("any"));
    for (const Port* port : ports) {
      highest = std::max(highest, rank_near(*port, rank));
      are_cubes |= rank_near(*port, rank) != rank && rank_near(*port, rank) > 0;
    }
    for (const Shape& shape : shapes_of_rank(highest, are_cubes)) {
      TestCase& one = cases.emplace_back(open);
      for (const Port* port : ports)
        one.inputs[port->name].shape = Shape(shape.end() - rank_near(*port, rank), shape.end());
    }
  }
  return cases;
}

}  // namespace kiln::author
