#include "plugin/single_launch.hpp"

#include <algorithm>
#include <cmath>

#include "core/named.hpp"
#include "kiln/error.hpp"
#include "kiln/parts.hpp"
#include "kiln/sizes.hpp"
#include "kiln/text.hpp"

namespace kiln {
namespace {

using Scalar = ParamType::Scalar;

bool has_type_macro(const Port& port) { return port.dtypes.size() != 1; }

std::string type_macro(const std::string& port) { return to_upper(port) + "_T"; }

// A `let` of such a name is also a macro.
bool is_in_capitals(const std::string& name) { return name == to_upper(name); }

bool is_passable(const Param& param) {
  return param.types.size() == 1 && !param.types[0].is_list && param.types[0].scalar <= Scalar::float64 &&
         param.choices.empty() && !param.optional;
}

Argument to_argument(Scalar type, const Value& value) {
  switch (type) {
    case Scalar::boolean:
      return value.as_bool();
    case Scalar::int32:
      return static_cast<std::int32_t>(value.as_int());
    case Scalar::int64:
      return value.as_int();
    case Scalar::float32:
      return static_cast<float>(value.as_number());
    default:
      return value.as_number();
  }
}

// Of an output's slab together with its halo.
std::size_t widened_bytes(ArraySpec spec, int axis, std::int64_t items, std::int64_t halo) {
  spec.axes[axis].size = std::min(items + 2 * halo, spec.axes[axis].size);
  return buffer_bytes<std::byte>(static_cast<std::int64_t>(spec.bytes()));
}

// A kernel with a halo takes a slab of its inputs for a whole array. It fills outputs of that size in scratch
// memory, and only the part that the false edges did not reach is kept.
class SingleLaunch : public Task {
 public:
  SingleLaunch(const Operation& operation, const Value::Map& params, const Plan& plan, Context& context)
      : operation_(operation), context_(context) {
    for (const Param& param : operation.params) {
      if (!is_passable(param)) continue;
      params_.push_back({param.name, to_argument(param.types[0].scalar, *find(params, param.name))});
    }
    if (context.split() < 0 || !operation.halo) return;
    split_ = plan.splits[context.split()];
    outputs_ = plan.outputs;
  }

  void run(const Slab& slab) override {
    std::vector<NamedArgument> arguments = params_;
    for (const Port& port : operation_.inputs) {
      const auto given = slab.inputs.find(port.name);
      arguments.push_back(given == slab.inputs.end() ? NamedArgument{port.name, nullptr, Shape{0}}
                                                     : NamedArgument::of(port.name, given->second));
    }
    for (const Port& port : operation_.outputs) {
      const ArrayView view = target_of(slab, port.name);
      if (port.zeroed) context_.fill(view.data, 0, view.bytes());
      arguments.push_back(NamedArgument::of(port.name, view));
    }
    context_.launch(operation_.jobs[0]->name, arguments);
    for (const auto& [port, buffer] : widened_) keep_middle(target_of(slab, port), slab.output(port));
  }

 private:
  ArrayView target_of(const Slab& slab, const std::string& port) {
    ArrayView view = slab.output(port);
    if (split_.halo == 0) return view;
    const int axis = split_.axes.at(port);
    const ArraySpec& spec = outputs_.at(port);
    if (slab.items.size() == spec.axes[axis].size) return view;
    if (!widened_.contains(port))
      widened_[port] = context_.allocate(widened_bytes(spec, axis, context_.max_items(), split_.halo));
    view.data = widened_[port].data();
    view.offset[axis] = std::max<std::int64_t>(slab.items.begin - split_.halo, 0);
    view.shape[axis] = std::min(slab.items.end + split_.halo, spec.axes[axis].size) - view.offset[axis];
    return view;
  }

  void keep_middle(const ArrayView& widened, ArrayView kept) {
    if (widened.data == kept.data) return;
    for (std::size_t axis = 0; axis < kept.offset.size(); ++axis) kept.offset[axis] -= widened.offset[axis];
    const std::size_t element = size_of(kept.dtype);
    auto* next = kept.as<std::byte>();
    for_each_run(widened.shape, kept, [&](std::int64_t first, std::int64_t count) {
      context_.copy(next, widened.as<std::byte>() + first * element, count * element);
      next += count * element;
    });
  }

  const Operation& operation_;
  Context& context_;
  std::vector<NamedArgument> params_;
  // With a halo:
  Split split_;
  decltype(Plan::outputs) outputs_;
  std::map<std::string, Buffer> widened_;
};

ArraySpec derive_output(const Port& port, const Step& step, const Value::Map& variables) {
  ArraySpec spec = port.like.empty() ? ArraySpec{} : step.input(port.like);
  if (port.shape) {
    Shape shape;
    for (const Formula& size : *port.shape) shape.push_back(size.integer(variables));
    spec = ArraySpec::of(spec.dtype, shape);
  }
  if (!port.dtypes.empty()) spec.dtype = port.dtypes[0];
  return spec;
}

// The same axis of every array, if they all have it at one size.
std::optional<Split> split_along(const Value& axis,
                                 const std::map<std::string, ArraySpec, std::less<>>& arrays) {
  Split split;
  std::optional<std::int64_t> size;
  for (const auto& [port, spec] : arrays) {
    const auto index = spec.resolve_axis(axis);
    if (!index || size.value_or(spec.axes[*index].size) != spec.axes[*index].size) return std::nullopt;
    size = spec.axes[*index].size;
    split.axes[port] = *index;
  }
  return split;
}

std::vector<Split> find_splits(const Operation& operation,
                               const std::map<std::string, ArraySpec, std::less<>>& arrays) {
  Value::List axes = operation.split;
  if (contains(axes, Value("any")) && !arrays.empty()) {
    const auto& [first_port, first] = *arrays.begin();
    for (const auto& [port, spec] : arrays) {
      if (spec.shape() == first.shape()) continue;
      refuse("{} works element by element, but '{}' is {} and '{}' is {}", operation.name, first_port,
             first.to_string(), port, spec.to_string());
    }
    axes.clear();
    for (int i = 0; i < first.rank(); ++i) axes.emplace_back(i);
  }
  std::vector<Split> splits;
  for (const Value& axis : axes) {
    if (auto split = split_along(axis, arrays)) splits.push_back(std::move(*split));
  }
  return splits;
}

void add_halo(Plan& plan, const Formula& formula, const Value::Map& variables) {
  const double reach = formula.evaluate(variables).as_number();
  if (!(reach >= 0 && reach < 0x1p31))
    refuse("{}", formula.where.describe(fmt::format("the halo cannot be {} items", reach)));
  const auto halo = static_cast<std::int64_t>(std::ceil(reach));
  for (Split& split : plan.splits) split.halo = halo;
  plan.scratch_bytes = [halo, outputs = plan.outputs, splits = plan.splits](int split, std::int64_t items) {
    std::size_t bytes = 0;
    if (split < 0 || halo == 0) return bytes;
    for (const auto& [port, spec] : outputs)
      bytes += widened_bytes(spec, splits[split].axes.at(port), items, halo);
    return bytes;
  };
}

bool takes_any_text(const Param& param) {
  return std::ranges::any_of(param.types, [&](const ParamType& type) {
    return type.scalar == Scalar::any || (type.scalar == Scalar::string && param.choices.empty());
  });
}

// Constants belong to the job, and hold for all of its variants and slabs.
void check_constants(const Operation& operation, Diagnostics& diagnostics) {
  std::map<std::string, std::string> texts;
  for (const Kernel& kernel : operation.jobs[0]->kernels) {
    for (const auto& [name, formula] : kernel.definitions) {
      if (!is_in_capitals(name)) continue;
      if (texts.try_emplace(name, formula.expression.text()).first->second != formula.expression.text())
        diagnostics.add(formula.where, "another kernel gives the macro {} as '{}'; rename one", name,
                        texts[name]);
      for (const std::string& used : formula.expression.names()) {
        const Param* param = find_named(operation.params, used);
        if (param == nullptr) {
          diagnostics.add(formula.where,
                          "{} is in capitals, so it is a macro, and may use only parameters, not '{}'", name,
                          used);
        } else if (takes_any_text(*param)) {
          diagnostics.add(formula.where,
                          "{} would put a pipeline's text into the kernel's source; give '{}' 'choices'",
                          name, used);
        }
      }
    }
  }
}

Value::Map constants_of(const Job& job, const Value::Map& params) {
  Value::Map constants;
  for (const Kernel& kernel : job.kernels) {
    for (const auto& [name, formula] : kernel.definitions) {
      if (is_in_capitals(name)) set(constants, name, formula.evaluate(params));
    }
  }
  return constants;
}

}  // namespace

void check_single_launch(const Operation& operation, Diagnostics& diagnostics) {
  std::vector<std::string> known;
  const auto declare = [&](const std::vector<std::string>& names) {
    for (const std::string& name : names) {
      if (contains(known, name)) diagnostics.add(operation.where, "'{}' names two things; rename one", name);
      known.push_back(name);
    }
  };
  const auto check = [&](const std::vector<Formula>& formulas) {
    for (const Formula& formula : formulas) {
      for (const std::string& name : formula.expression.names()) {
        if (!contains(known, name))
          diagnostics.add(formula.where, "unknown name '{}'; {}", name, suggest(name, known));
      }
    }
  };

  declare(names_of(operation.params));
  declare(names_of(operation.inputs));
  if (operation.halo) check({*operation.halo});
  for (const Port& port : operation.outputs) check(port.shape.value_or(std::vector<Formula>{}));
  declare(names_of(operation.outputs));
  for (const auto* ports : {&operation.inputs, &operation.outputs}) {
    for (const Port& port : *ports) {
      if (has_type_macro(port)) declare({type_macro(port.name)});
    }
  }
  check_constants(operation, diagnostics);
  const std::size_t without_macros = known.size();
  for (const Kernel& kernel : operation.jobs[0]->kernels) {
    known.resize(without_macros);
    declare(names_of(kernel.macros));
    if (!kernel.name.empty()) known.emplace_back(kernel_macro);
    for (const auto& [name, formula] : kernel.definitions) {
      check({formula});
      declare({name});
    }
    check(kernel.constraints);
    for (const auto* formula : {&kernel.accuracy, &kernel.tolerance}) {
      if (*formula) check({**formula});
    }
    known.emplace_back("processors");  // Only a launch has a device.
    for (const auto* formulas : {&kernel.args, &kernel.block, &kernel.grid}) check(*formulas);
    if (kernel.shared_bytes) check({*kernel.shared_bytes});
    if (const auto& work = operation.jobs[0]->work) check({work->amount});
    for (const Formula& arg : kernel.args) {
      const Param* param = find_named(operation.params, arg.expression.text());
      if (param != nullptr && !is_passable(*param)) {
        diagnostics.add(arg.where,
                        "a kernel takes only numbers and booleans that always have a value, not '{}'",
                        param->name);
      }
    }
  }
}

Plan plan_element_expression(const Operation& operation, const Step& step) {
  Value::Map variables;
  ElementWise formula{operation.element};
  for (const Param& param : operation.params) {
    variables.emplace_back(param.name, step.param(param.name));
    if (is_passable(param))
      formula.numbers.emplace_back(param.name, to_argument(param.types[0].scalar, step.param(param.name)));
  }
  for (const Port& port : operation.inputs) {
    if (step.has_input(port.name))
      variables.emplace_back(port.name, Value::list_of(step.input(port.name).shape()));
  }
  const Port& output = operation.outputs[0];
  return {.outputs = {{output.name, derive_output(output, step, variables)}}, .element_wise = formula};
}

Plan plan_single_launch(const Operation& operation, Step& step) {
  JobRequest request;
  std::map<std::string, ArraySpec, std::less<>> arrays;
  const auto describe = [&](const Port& port, const ArraySpec& spec) {
    request.facts.emplace_back(port.name, Value::list_of(spec.shape()));
    if (has_type_macro(port))
      request.constants.emplace_back(type_macro(port.name), kernel_type_of(spec.dtype));
  };

  for (const Param& param : operation.params) request.facts.emplace_back(param.name, step.param(param.name));
  request.constants = constants_of(*operation.jobs[0], request.facts);
  for (const Port& port : operation.inputs) {
    if (step.has_input(port.name)) {
      describe(port, arrays[port.name] = step.input(port.name));
    } else {
      describe(port, ArraySpec::of(port.dtypes.empty() ? DType::float32 : port.dtypes[0], {0}));
    }
  }
  Plan plan;
  for (const Port& port : operation.outputs) {
    describe(port, arrays[port.name] = plan.outputs[port.name] = derive_output(port, step, request.facts));
  }
  step.use(operation.jobs[0]->name, request);
  plan.splits = find_splits(operation, arrays);
  if (operation.halo) add_halo(plan, *operation.halo, request.facts);
  plan.start = [&operation, params = request.facts, shapes = plan](Context& context) {
    return std::make_unique<SingleLaunch>(operation, params, shapes, context);
  };
  plan.sharing = Sharing::parallel;
  return plan;
}

}  // namespace kiln
