#include "tune/sample.hpp"

#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <set>

#include "core/files.hpp"
#include "core/system.hpp"
#include "kiln/error.hpp"
#include "kiln/parts.hpp"
#include "kiln/text.hpp"
#include "pipeline/schedule.hpp"

namespace kiln::tune {
namespace {

// So that each array in the file is aligned for any type.
std::size_t padded_bytes(const ArrayView& view) {
  return round_up(static_cast<std::int64_t>(view.bytes()), 16);
}

std::size_t input_bytes(const std::vector<Slab>& slabs) {
  std::size_t bytes = 0;
  for (const Slab& slab : slabs) {
    for (const auto& [port, view] : slab.inputs) bytes += padded_bytes(view);
  }
  return bytes;
}

ArrayView view_of(const ArraySpec& spec, Cut cut, Range items) {
  ArrayView view{nullptr, spec.dtype, spec.shape(), Shape(spec.rank())};
  if (cut.axis < 0) return view;
  const Range held = cut.reach != nullptr ? cut.reach->needs(items)
                                          : Range{std::max<std::int64_t>(items.begin - cut.margin, 0),
                                                  std::min(items.end + cut.margin, view.shape[cut.axis])};
  view.offset[cut.axis] = held.begin;
  view.shape[cut.axis] = held.size();
  return view;
}

struct CapturedLists {
  std::vector<std::int64_t> offsets = {0};
  std::vector<std::byte> rows = {};
};
using ListsByPort = std::map<std::string, CapturedLists>;

class Capture : public Task {
 public:
  Capture(const Sample& sample, Split split, ListsByPort& lists)
      : sample_(sample), split_(std::move(split)), lists_(lists) {}

  void run(const Slab& given) override {
    keep(given, true);
    for (const auto& [port, view] : given.ragged_inputs) {
      auto& [offsets, rows] = lists_[port];
      const std::int64_t first_row = offsets.back();
      for (std::int64_t i = 1; i <= view.lists; ++i) offsets.push_back(first_row + view.offsets[i]);
      ArrayView as_dense = sample_.slabs()[0].input(port);
      as_dense.shape[0] = view.rows;
      rows.insert(rows.end(), view.as<std::byte>(), view.as<std::byte>() + as_dense.bytes());
    }
  }

  void finish(const Slab& whole_ports) override { keep(whole_ports, false); }

 private:
  void keep(const Slab& given, bool are_cut) {
    for (const auto& [port, view] : given.inputs) {
      if (split_.axes.contains(port) != are_cut) continue;
      for (const Slab& slab : sample_.slabs()) copy_overlap(view, slab.input(port));
    }
  }

  const Sample& sample_;
  Split split_;
  ListsByPort& lists_;
};

// The sample again, now that the sizes of its ragged inputs are known. The second slab has the first lists.
Sample with_lists(const Sample& dense, const ListsByPort& captured, const Pipeline& pipeline, int step,
                  SampleShape& shape) {
  for (const auto& [port, content] : captured) {
    const std::int64_t all = std::ssize(content.offsets) - 1;
    for (const std::int64_t lists : {all, std::min(all / 2 | 1, all)})
      shape.lists[port].push_back({lists, content.offsets[lists]});
  }
  Sample sample(describe_slabs(pipeline, step, shape));
  for (std::size_t i = 0; i < sample.slabs().size(); ++i) {
    const Slab& slab = sample.slabs()[i];
    for (const auto& [port, view] : dense.slabs()[i].inputs) copy_overlap(view, slab.input(port));
    for (const auto& [port, content] : captured) {
      std::copy_n(content.rows.begin(), slab.input(port).bytes(), slab.input(port).as<std::byte>());
      const ArrayView& offsets = slab.input(offsets_of(port));
      std::copy_n(content.offsets.begin(), offsets.elements(), offsets.as<std::int64_t>());
    }
  }
  return sample;
}

// The items of the cut inputs from which a halo reaches all that the slabs need.
Range items_behind(const Split& split, const std::vector<Range>& slabs) {
  if (!split.reach) return slabs[0];
  Range hull;
  for (const Range& slab : slabs) {
    const Range needed = split.reach.needs(slab);
    if (needed.size() == 0) continue;
    hull =
        hull.size() == 0 ? needed : Range{std::min(hull.begin, needed.begin), std::max(hull.end, needed.end)};
  }
  return hull;
}

// The step and those that feed it, renumbered.
Pipeline ancestry_of(const Pipeline& pipeline, int last) {
  const std::set<int> needed = pipeline.ancestry_of(last);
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
    const std::int64_t odd_size = size / 2 | 1;
    const bool is_ragged = !pipeline.steps[step].ragged_ports().empty();
    const std::int64_t begin = is_ragged ? 0 : (pass.extent - size) / 2;
    const std::int64_t odd_begin = is_ragged ? 0 : begin + size - odd_size;
    SampleShape shape{member->split, {{begin, begin + size}}};
    if (size > 1) shape.slabs.push_back({odd_begin, odd_begin + odd_size});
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
    for (const auto& [port, source] : inputs_read(pipeline, member)) {
      const ArraySpec& spec = pipeline.spec(source);
      if (!spec.is_ragged) {
        slab.inputs[port] = view_of(spec, input_cut(pipeline, member, port), items);
        continue;
      }
      const ListCount count =
          shape.lists.contains(port) ? shape.lists.at(port).at(slabs.size() - 1) : ListCount{};
      Shape rows = spec.shape();
      rows.erase(rows.begin());
      rows[0] = count.rows;
      slab.inputs[port] = {nullptr, spec.dtype, rows, Shape(rows.size())};
      slab.inputs[offsets_of(port)] = {nullptr, DType::int64, {count.lists + 1}, {0}};
    }
    for (const auto& [port, spec] : pipeline.steps[step].plan.outputs) {
      if (!spec.is_ragged) slab.outputs[port] = view_of(spec, output_cut(pipeline, member, port), items);
    }
  }
  return slabs;
}

std::string offsets_of(const std::string& port) { return port + ".offsets"; }

Slab with_ragged_inputs(const Slab& described) {
  Slab slab = described;
  for (const auto& [port, rows] : described.inputs) {
    const auto offsets = slab.inputs.extract(offsets_of(port));
    if (!offsets) continue;
    const ArrayView& view = offsets.mapped();
    slab.ragged_inputs[port] = {rows.data, view.as<std::int64_t>(), view.shape[0] - 1, rows.shape[0]};
    slab.inputs.erase(port);
  }
  return slab;
}

Slab whole_ports_of(const Slab& slab, const Plan& plan, int split) {
  Slab whole{{}, {}, slab.inputs, slab.outputs};
  if (split < 0) return whole;
  for (const auto& [port, axis] : plan.splits.at(split).axes) {
    whole.inputs.erase(port);
    whole.outputs.erase(port);
  }
  return whole;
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
    for (auto& [port, view] : slab.inputs) view.data = std::exchange(next, next + padded_bytes(view));
  }
}

// A host step that takes a sample, or ends early, stands in for the tuned one, and the scheduler does the
// rest.
Sample capture_sample(Engine& engine, const Pipeline& pipeline, int step, SampleShape& shape, Device& device,
                      const RunOptions& options) {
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
  split.granule = 1;

  stand_in.operation = &operation;
  stand_in.inputs = inputs;
  stand_in.variants.clear();
  stand_in.plan = {};
  const bool takes_lists = !stand_in.ragged_ports().empty();
  if (!takes_lists) split.sample = items_behind(split, shape.slabs);
  split.reach = {};
  if (!split.axes.empty()) stand_in.plan.splits = {split};
  ListsByPort lists;
  stand_in.plan.start = [&](Context& context) {
    if (takes_lists) context.end_at(shape.slabs[0].end);
    return std::make_unique<Capture>(sample, split, lists);
  };
  rehearse_pipeline(engine, ancestry_of(feeding, step), device, options);
  return lists.empty() ? std::move(sample) : with_lists(sample, lists, pipeline, step, shape);
}

}  // namespace kiln::tune
