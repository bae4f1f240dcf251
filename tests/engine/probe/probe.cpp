#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <cstring>
#include <kiln/plugin.hpp>
#include <mutex>
#include <thread>
#include <utility>

#include "lists.hpp"
#include "resample.hpp"

namespace kiln::probe {
namespace {

using std::int64_t;
using std::uint32_t;

class LambdaTask : public Task {
 public:
  explicit LambdaTask(std::function<void(const Slab&)> work) : work_(std::move(work)) {}
  void run(const Slab& slab) override { work_(slab); }

 private:
  std::function<void(const Slab&)> work_;
};

std::vector<Split> splits_of(const Step& step, const std::vector<std::string>& ports) {
  std::vector<Split> splits;
  for (const Value& axis : step.param("cut").as_list()) {
    Split& split = splits.emplace_back();
    for (const std::string& port : ports) split.axes[port] = static_cast<int>(axis.as_int());
  }
  return splits;
}

Sharing sharing_of(const Step& step) {
  const std::string& name = step.param("sharing").as_string();
  return name == "parallel" ? Sharing::parallel : name == "resumable" ? Sharing::resumable : Sharing::none;
}

Plan plan_count(Step& step) {
  Shape shape;
  for (const Value& size : step.param("shape").as_list()) shape.push_back(size.as_int());
  if (shape.size() != 3) step.refuse_param("shape", "a volume has three sizes");
  Plan plan{{{"result", ArraySpec::of(DType::uint32, shape)}, {"origin", ArraySpec::of(DType::uint32, {})}},
            splits_of(step, {"result"}),
            {},
            {},
            Sharing::parallel};
  for (Split& split : plan.splits) split.early_outputs = {"origin"};
  plan.start = [shape, first = step.param("first").as_int()](Context&) {
    return std::make_unique<LambdaTask>([=](const Slab& slab) {
      if (slab.outputs.contains("origin")) *slab.output("origin").as<uint32_t>() = first;
      if (!slab.outputs.contains("result")) return;
      const ArrayView& result = slab.output("result");
      auto* next = result.as<uint32_t>();
      const Range columns = result.range(2);
      for (int64_t z = result.range(0).begin; z < result.range(0).end; ++z) {
        for (int64_t y = result.range(1).begin; y < result.range(1).end; ++y) {
          for (int64_t x = columns.begin; x < columns.end; ++x)
            *next++ = first + (z * shape[1] + y) * shape[2] + x;
        }
      }
    });
  };
  return plan;
}

/// Reports `elements`, which is the volume's size if every item was owned by exactly one slab.
class Smear : public Task {
 public:
  struct Settings {
    bool on_device;
    int axis;
    int64_t extent;
    int64_t reach;
    std::size_t scratch_bytes = 0;
  };

  Smear(Context& context, const Settings& settings) : context_(context), settings_(settings) {
    if (settings.on_device) scratch_ = context.allocate(settings.scratch_bytes);
  }

  void run(const Slab& slab) override {
    const ArrayView& from = slab.input("volume");
    const ArrayView& to = slab.output("result");
    const uint32_t* bias = slab.inputs.contains("bias") ? slab.input("bias").as<uint32_t>() : nullptr;
    if (slab.items.size() > context_.max_items()) fail("the slab has more items than were promised");
    elements_ += to.elements() / slab.items.size() * slab.owned.size();
    if (settings_.on_device) {
      run_on_device(from, to, bias);
    } else {
      run_on_host(from, to, bias);
    }
  }

  void finish(const Slab& /*whole_ports*/) override { context_.report("elements", elements_); }

  State save(const Slab& /*whole_ports*/) override {
    State state;
    state.put("elements", elements_);
    return state;
  }

  void restore(const State& state, const Slab& /*whole_ports*/) override {
    elements_ += state.get<int64_t>("elements");
  }

 private:
  [[nodiscard]] int64_t inner_size(const ArrayView& view) const {
    return element_count({view.shape.begin() + settings_.axis + 1, view.shape.end()});
  }

  void run_on_device(const ArrayView& from, const ArrayView& to, const uint32_t* bias) {
    const int axis = settings_.axis;
    context_.launch("smear", {NamedArgument::of("from", from),
                              {"to", scratch_, to.shape},
                              {"bias", bias},
                              {"inner", inner_size(to)},
                              {"from_first", from.offset[axis]},
                              {"from_items", from.shape[axis]},
                              {"to_first", to.offset[axis]},
                              {"to_items", to.shape[axis]},
                              {"extent", settings_.extent},
                              {"reach", settings_.reach}});
    context_.copy(to.data, scratch_.data(), to.bytes());
  }

  void run_on_host(const ArrayView& from, const ArrayView& to, const uint32_t* bias) const {
    const int64_t inner = inner_size(to);
    const Range given = from.range(settings_.axis);
    const Range wanted = to.range(settings_.axis);
    for (int64_t i = 0, count = to.elements(); i < count; ++i) {
      const uint32_t* line =
          from.as<uint32_t>() + i / inner / wanted.size() * given.size() * inner + i % inner;
      const auto at = [&](int64_t shift) {
        const int64_t item = wanted.begin + i / inner % wanted.size() + shift;
        return line[(std::clamp<int64_t>(item, 0, settings_.extent - 1) - given.begin) * inner];
      };
      to.as<uint32_t>()[i] =
          2 * at(-settings_.reach) + 3 * at(0) + 4 * at(settings_.reach) + (bias != nullptr ? *bias : 0);
    }
  }

  Context& context_;
  Settings settings_;
  Buffer scratch_;
  int64_t elements_ = 0;
};

template <bool on_device>
Plan plan_smear(Step& step) {
  const ArraySpec volume = step.input("volume");
  const auto axis = static_cast<int>(step.param("axis").as_int());
  const Smear::Settings settings{on_device, axis, volume.axes[axis].size, step.param("reach").as_int()};
  Plan plan{{{"result", volume}}, splits_of(step, {"volume", "result"}), {}, {}, sharing_of(step)};
  for (Split& split : plan.splits) {
    split.halo = split.axes["volume"] == axis ? settings.reach : 0;
    split.granule = step.param("granule").as_int();
  }
  const auto slab_bytes = [volume, splits = plan.splits](int split, int64_t items) {
    return split < 0 ? volume.bytes()
                     : volume.bytes() / volume.axes[splits[split].axes.at("volume")].size * items;
  };
  if (on_device) {
    step.use("smear");
    plan.scratch_bytes = slab_bytes;
  }
  plan.start = [=](Context& context) {
    Smear::Settings sized = settings;
    sized.scratch_bytes = slab_bytes(context.split(), context.max_items());
    return std::make_unique<Smear>(context, sized);
  };
  return plan;
}

class Total : public Task {
 public:
  explicit Total(Context& context) : context_(context) {}

  void run(const Slab& slab) override {
    if (!has_begun_) set(slab, 0);
    context_.launch("total", {NamedArgument::of("from", slab.input("volume")),
                              NamedArgument::of("sum", slab.output("sum"))});
  }

  State save(const Slab& whole_ports) override {
    State state;
    state.put("sum", get(whole_ports));
    return state;
  }

  void restore(const State& state, const Slab& whole_ports) override {
    set(whole_ports, get(whole_ports) + state.get<uint32_t>("sum"));
  }

 private:
  uint32_t get(const Slab& slab) {
    uint32_t sum = 0;
    if (has_begun_) context_.download(&sum, slab.output("sum").data, sizeof sum);
    return sum;
  }

  void set(const Slab& slab, uint32_t sum) {
    context_.upload(slab.output("sum").data, &sum, sizeof sum);
    has_begun_ = true;
  }

  Context& context_;
  bool has_begun_ = false;
};

Plan plan_total(Step& step) {
  step.use("total");
  Plan plan{
      {{"sum", ArraySpec::of(DType::uint32, {})}}, splits_of(step, {"volume"}), {}, {}, Sharing::parallel};
  if (const Value& item = step.param("item"); !item.is_null()) {
    plan.splits.resize(1);
    plan.splits[0].sample = {item.as_int(), item.as_int() + 1};
  }
  plan.start = [](Context& context) { return std::make_unique<Total>(context); };
  return plan;
}

/// Reports `rounds_here`: those of its last slab that did not come from a save.
Plan plan_churn(Step& step) {
  Plan plan{
      {{"result", step.input("volume")}}, splits_of(step, {"volume", "result"}), {}, {}, Sharing::parallel};
  plan.start = [rounds = step.param("rounds").as_int()](Context& context) {
    return std::make_unique<LambdaTask>([rounds, &context](const Slab& slab) {
      const ArrayView& from = slab.input("volume");
      State state;
      state.put("round", int64_t{0});
      state.put("values", std::vector(from.as<uint32_t>(), from.as<uint32_t>() + from.elements()));
      state = context.saved_within_slab().value_or(state);
      auto values = state.get_vector<uint32_t>("values");
      context.report("rounds_here", rounds - state.get<int64_t>("round"));
      for (auto round = state.get<int64_t>("round"); round < rounds;) {
        for (uint32_t& value : values) value = 3 * value + 1;
        state.put("round", ++round);
        state.put("values", values);
        if (context.wants_save_within_slab()) context.save_within_slab(state);
      }
      std::ranges::copy(values, slab.output("result").as<uint32_t>());
    });
  };
  return plan;
}

void meet_two_others() {
  static std::mutex mutex;
  static std::condition_variable changed;
  static int arrivals = 0;
  std::unique_lock lock(mutex);
  const int64_t complete = round_up(++arrivals, 3);
  changed.notify_all();
  if (!changed.wait_for(lock, std::chrono::seconds(30), [&] { return arrivals >= complete; })) {
    fail("the other gates never came");
  }
}

template <bool on_device>
Plan plan_gate(Step& step) {
  Plan plan{{{"result", step.input("volume")}},
            {{.axes = {{"volume", 0}, {"result", 0}}}},
            {},
            {},
            sharing_of(step)};
  std::map<std::string, int64_t> items;
  for (const char* name : {"warn_at", "fail_at", "hang_at", "meet_at", "end_at", "hoard"})
    items[name] = step.param(name).as_int();
  const std::size_t fixed_hoard = step.item_limit() ? 0 : step.param("hoard_unless_limited").as_int();
  if (fixed_hoard > 0) {
    step.use("total");
    plan.scratch_bytes = [](int, int64_t) { return 1024; };
  }
  plan.start = [items, fixed_hoard](Context& context) {
    return std::make_unique<LambdaTask>([items, fixed_hoard, &context](const Slab& slab) {
      const ArrayView& from = slab.input("volume");
      // Later items take more, so that memory runs out on the way.
      if (on_device)
        static_cast<void>(
            context.allocate(fixed_hoard + items.at("hoard") * slab.items.size() * slab.items.end));
      const auto holds = [&](const char* name) {
        return items.at(name) >= from.range(0).begin && items.at(name) < from.range(0).end;
      };
      if (holds("warn_at")) context.warn("the gate creaks");
      if (holds("fail_at")) fail("the gate is shut");
      if (holds("end_at")) context.end_at(items.at("end_at"));
      if (holds("meet_at")) meet_two_others();
      for (; holds("hang_at"); std::this_thread::sleep_for(std::chrono::milliseconds(5)))
        context.check_cancelled();
      if (on_device) return context.copy(slab.output("result").data, from.data, from.bytes());
      std::memcpy(slab.output("result").data, from.data, from.bytes());
    });
  };
  return plan;
}

}  // namespace
}  // namespace kiln::probe

KILN_PLUGIN(operations) {
  using namespace kiln::probe;
  operations = {
      {"count", plan_count},          {"smear", plan_smear<true>}, {"host_smear", plan_smear<false>},
      {"total", plan_total},          {"churn", plan_churn},       {"gate", plan_gate<true>},
      {"host_gate", plan_gate<false>}};
  add_list_operations(operations);
  add_resampling(operations);
}
