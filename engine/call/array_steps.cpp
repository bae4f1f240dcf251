#include "call/array_steps.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "kiln/parts.hpp"

namespace kiln {
namespace {

enum class Role { source, sink };
enum class Form { on_host, on_device, ragged };

Operation make_operation(Role role, Form form) {
  Operation operation;
  operation.name = role == Role::source ? "call.argument" : "call.result";
  Port& port = (role == Role::source ? operation.outputs : operation.inputs).emplace_back();
  port.name = array_port;
  port.is_ragged = form == Form::ragged;
  port.memory = form == Form::on_device ? Memory::device : Memory::host;
  // It only copies, but an operation needs a job to be given a stream.
  if (form == Form::on_device) operation.jobs.push_back(std::make_shared<const Job>());
  return operation;
}

const Operation& operation_for(Role role, const ArraySpec& spec, Memory memory) {
  const auto forms_of = [](Role one) {
    return std::array{make_operation(one, Form::on_host), make_operation(one, Form::on_device),
                      make_operation(one, Form::ragged)};
  };
  static const std::array operations = {forms_of(Role::source), forms_of(Role::sink)};
  const Form dense = memory == Memory::device ? Form::on_device : Form::on_host;
  return operations[static_cast<int>(role)][static_cast<int>(spec.is_ragged ? Form::ragged : dense)];
}

class DenseCopy : public Task {
 public:
  DenseCopy(Context& context, Role role, const CallArray& array, Shape shape)
      : context_(context), role_(role), array_(array), shape_(std::move(shape)) {}

  void run(const Slab& slab) override {
    const ArrayView& part = role_ == Role::source ? slab.output(array_port) : slab.input(array_port);
    if (part.elements() == 0) return;
    if (array_.memory == Memory::device || shape_.empty()) return copy(part);
    const std::vector<ArrayView> pieces = cut_into_pieces(part, Shape(shape_.size(), 1));
    parallel_for(pieces.size(), [&](std::size_t i) { copy(pieces[i]); });
  }

 private:
  void copy(const ArrayView& part) {
    const std::size_t element = size_of(part.dtype);
    auto* packed = part.as<std::byte>();
    for_each_run(shape_, part, [&](std::int64_t first, std::int64_t count) {
      std::byte* spread = static_cast<std::byte*>(array_.data) + first * element;
      const auto [to, from] = role_ == Role::source ? std::pair(packed, spread) : std::pair(spread, packed);
      if (array_.memory == Memory::device) {
        context_.copy(to, from, count * element);
      } else {
        std::memcpy(to, from, count * element);
      }
      packed += count * element;
    });
  }

  Context& context_;
  Role role_;
  CallArray array_;
  Shape shape_;
};

class RaggedSource : public Task {
 public:
  RaggedSource(Context& context, const CallArray& array, std::size_t row_bytes)
      : context_(context), array_(array), row_bytes_(row_bytes) {}

  void run(const Slab& slab) override {
    const std::int64_t* offsets = array_.offsets + slab.items.begin;
    const std::int64_t lists = slab.items.size();
    const RaggedView to = context_.ragged_output(array_port, lists, offsets[lists] - offsets[0]);
    for (std::int64_t i = 0; i <= lists; ++i) to.offsets[i] = offsets[i] - offsets[0];
    std::copy_n(static_cast<const std::byte*>(array_.data) + offsets[0] * row_bytes_, to.rows * row_bytes_,
                to.as<std::byte>());
  }

 private:
  Context& context_;
  CallArray array_;
  std::size_t row_bytes_;
};

class RaggedSink : public Task {
 public:
  // A pass starts again when memory runs out.
  RaggedSink(RaggedResult& result, std::size_t row_bytes) : result_(result), row_bytes_(row_bytes) {
    result_ = {};
  }

  void run(const Slab& slab) override {
    const RaggedView& given = slab.ragged_input(array_port);
    const std::int64_t rows_before = result_.offsets.back();
    for (std::int64_t i = 1; i <= given.lists; ++i) result_.offsets.push_back(rows_before + given.offsets[i]);
    const auto* rows = given.as<const std::byte>();
    result_.rows.insert(result_.rows.end(), rows, rows + given.rows * row_bytes_);
  }

 private:
  RaggedResult& result_;
  std::size_t row_bytes_;
};

PlannedStep step_for(Role role, Plugin* plugin, std::string id, const ArraySpec& spec,
                     const CallArray& array) {
  PlannedStep step;
  step.id = std::move(id);
  step.plugin = plugin;
  step.operation = &operation_for(role, spec, array.memory);
  for (int axis = 0; axis < (spec.is_ragged ? 1 : spec.rank()); ++axis)
    step.plan.splits.push_back({.axes = {{std::string(array_port), axis}}});
  if (spec.is_ragged) return step;
  step.plan.sharing = Sharing::parallel;
  step.plan.start = [role, array, shape = spec.shape()](Context& context) {
    return std::make_unique<DenseCopy>(context, role, array, shape);
  };
  return step;
}

}  // namespace

PlannedStep source_step(Plugin* plugin, const std::string& id, const ArraySpec& spec,
                        const CallArray& array) {
  PlannedStep step = step_for(Role::source, plugin, id, spec, array);
  step.plan.outputs.emplace(array_port, spec);
  if (!spec.is_ragged) return step;
  step.plan.start = [array, row_bytes = spec.row_bytes()](Context& context) {
    return std::make_unique<RaggedSource>(context, array, row_bytes);
  };
  return step;
}

PlannedStep sink_step(Plugin* plugin, const PortId& from, const ArraySpec& spec, const CallArray& array) {
  PlannedStep step = step_for(Role::sink, plugin, "result " + from.port, spec, array);
  step.inputs.emplace(array_port, from);
  return step;
}

PlannedStep sink_step(Plugin* plugin, const PortId& from, const ArraySpec& spec, RaggedResult& result) {
  PlannedStep step = sink_step(plugin, from, spec, CallArray{});
  step.plan.start = [&result, row_bytes = spec.row_bytes()](Context&) {
    return std::make_unique<RaggedSink>(result, row_bytes);
  };
  return step;
}

}  // namespace kiln
