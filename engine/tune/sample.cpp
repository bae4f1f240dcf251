#include "tune/sample.hpp"

#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <set>

#include "core/files.hpp"
#include "core/system.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"
#include "pipeline/schedule.hpp"

namespace kiln::tune {
namespace {

std::size_t input_bytes(const std::vector<Slab>& slabs) {
  std::size_t bytes = 0;
  for (const Slab& slab : slabs) {
    for (const auto& [port, view] : slab.inputs) bytes += view.bytes();
  }
  return bytes;
}

ArrayView view_of(const ArraySpec& spec, Cut cut, Range items) {
  ArrayView view{nullptr, spec.dtype, spec.shape(), Shape(spec.rank())};
  if (cut.axis < 0) return view;
  view.offset[cut.axis] = std::max<std::int64_t>(items.begin - cut.margin, 0);
  view.shape[cut.axis] = std::min(items.end + cut.margin, view.shape[cut.axis]) - view.offset[cut.axis];
  return view;
}

// Copies the items that two slabs of one array have in common.
void copy_overlap(const ArrayView& to, const ArrayView& from, int axis) {
  if (to.bytes() == 0) return;
  if (axis < 0) return static_cast<void>(std::memcpy(to.data, from.data, to.bytes()));
  const Range shared{std::max(to.offset[axis], from.offset[axis]),
                     std::min(to.range(axis).end, from.range(axis).end)};
  if (shared.size() <= 0) return;
  const std::size_t item = size_of(to.dtype) * element_count({to.shape.begin() + axis + 1, to.shape.end()});
  const auto address = [&](const ArrayView& view, std::int64_t run) {
    return view.as<std::byte>() + (run * view.shape[axis] + shared.begin - view.offset[axis]) * item;
  };
  const std::int64_t runs = element_count({to.shape.begin(), to.shape.begin() + axis});
  for (std::int64_t run = 0; run < runs; ++run)
    std::memcpy(address(to, run), address(from, run), shared.size() * item);
}

class Capture : public Task {
 public:
  Capture(const Sample& sample, Split split) : sample_(sample), split_(std::move(split)) {}

  void run(const Slab& given) override { keep(given, true); }
  void finish(const Slab& whole_ports) override { keep(whole_ports, false); }

 private:
  void keep(const Slab& given, bool are_cut) {
    for (const auto& [port, view] : given.inputs) {
      if (split_.axes.contains(port) != are_cut) continue;
      for (const Slab& slab : sample_.slabs())
        copy_overlap(slab.input(port), view, are_cut ? split_.axes.at(port) : -1);
    }
  }

  const Sample& sample_;
  Split split_;
};

// The step and those that feed it, renumbered.
Pipeline ancestry_of(const Pipeline& pipeline, int last) {
  std::set<int> needed = {last};
  for (int step = last; step >= 0; --step) {
    if (!needed.contains(step)) continue;
    for (const auto& [port, source] : pipeline.steps[step].inputs) needed.insert(source.step);
  }
  Pipeline part = pipeline;
  part.steps.clear();
  for (const int step : needed) {
    for (auto& [port, source] : part.steps.emplace_back(pipeline.steps[step]).inputs)
      source.step = static_cast<int>(std::distance(needed.begin(), needed.find(source.step)));
  }
  return part;
}

}  // namespace

SampleShape choose_sample(const Pipeline& pipeline, int step, const Budget& budget) {
  for (const Pass& pass : schedule(pipeline, budget)) {
    const PassStep* member = pass.find(step);
    if (member == nullptr || member->is_rehearsal) continue;
    const Split* split = split_of(pipeline, *member);
    if (split == nullptr) return {};
    if (split->sample) return {member->split, {*split->sample}};
    const std::int64_t size = std::min(pass.slab_items, pass.extent);
    const std::int64_t begin = (pass.extent - size) / 2;
    SampleShape shape{member->split, {{begin, begin + size}}};
    if (size > 1) shape.slabs.push_back({begin + size - (size / 2 | 1), begin + size});
    return shape;
  }
  // It only feeds another step's sample, and so never sees a full slab.
  Pipeline alone = ancestry_of(pipeline, step);
  return choose_sample(alone, static_cast<int>(alone.steps.size()) - 1, budget);
}

std::vector<Slab> describe_slabs(const Pipeline& pipeline, int step, const SampleShape& shape) {
  const PassStep member{step, shape.split};
  std::vector<Slab> slabs;
  for (const Range& items : shape.slabs) {
    Slab& slab = slabs.emplace_back(Slab{items, items, {}, {}});
    for (const auto& [port, source] : inputs_read(pipeline, member))
      slab.inputs[port] = view_of(pipeline.spec(source), input_cut(pipeline, member, port), items);
    for (const auto& [port, spec] : pipeline.steps[step].plan.outputs)
      slab.outputs[port] = view_of(spec, output_cut(pipeline, member, port), items);
  }
  return slabs;
}

Sample::Sample(std::vector<Slab> slabs)
    : slabs_(std::move(slabs)), file_(memfd_create("kiln-sample", MFD_CLOEXEC)) {
  const std::size_t bytes = input_bytes(slabs_);
  if (bytes > available_host_bytes()) {
    throw Error(
        Status::out_of_memory,
        fmt::format("its sample of {} does not fit in host memory; lower --memory", format_bytes(bytes)));
  }
  if (file_.number() < 0 || ftruncate(file_.number(), static_cast<off_t>(bytes)) != 0)
    fail("cannot make a file in memory: {}", system_message(errno));
  map(PROT_READ | PROT_WRITE);
}

Sample::Sample(std::vector<Slab> slabs, Descriptor file) : slabs_(std::move(slabs)), file_(std::move(file)) {
  struct stat status {};
  if (fstat(file_.number(), &status) != 0 || static_cast<std::size_t>(status.st_size) != input_bytes(slabs_))
    fail("the pipeline or its input has changed since the sweep began");
  map(PROT_READ);
}

void Sample::map(int protection) {
  const std::size_t bytes = input_bytes(slabs_);
  if (bytes == 0) return;
  void* memory = mmap(nullptr, bytes, protection, MAP_SHARED | MAP_POPULATE, file_.number(), 0);
  if (memory == MAP_FAILED) fail("cannot map {} of memory: {}", format_bytes(bytes), system_message(errno));
  mapping_.reset(memory, [bytes](void* mapped) { munmap(mapped, bytes); });
  auto* next = static_cast<std::byte*>(memory);
  for (Slab& slab : slabs_) {
    for (auto& [port, view] : slab.inputs) view.data = std::exchange(next, next + view.bytes());
  }
}

// A host step that takes a sample stands in for the tuned one, and the scheduler does the rest.
Sample capture_sample(Engine& engine, const Pipeline& pipeline, int step, const SampleShape& shape,
                      Device& device, const RunOptions& options) {
  Sample sample(describe_slabs(pipeline, step, shape));
  const auto inputs = inputs_read(pipeline, {step, shape.split});
  if (inputs.empty()) return sample;

  Pipeline feeding = pipeline;
  PlannedStep& stand_in = feeding.steps[step];
  Operation operation = *stand_in.operation;
  operation.jobs.clear();
  operation.outputs.clear();
  for (Port& port : operation.inputs) port.memory = Memory::host;

  Split split = shape.split < 0 ? Split{} : stand_in.plan.splits[shape.split];
  std::erase_if(split.axes, [&](const auto& entry) { return !inputs.contains(entry.first); });
  split.sample = shape.slabs[0];
  split.granule = 1;

  stand_in.operation = &operation;
  stand_in.inputs = inputs;
  stand_in.variants.clear();
  stand_in.plan = {};
  if (!split.axes.empty()) stand_in.plan.splits = {split};
  stand_in.plan.start = [&](Context&) { return std::make_unique<Capture>(sample, split); };
  rehearse_pipeline(engine, ancestry_of(feeding, step), device, options);
  return sample;
}

}  // namespace kiln::tune
