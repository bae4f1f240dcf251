#include <cmath>
#include <kiln/error.hpp>
#include <memory>

#include "formats/staging.hpp"
#include "formats/table_writer.hpp"
#include "operations.hpp"
#include "results/survey.hpp"

namespace kiln::eikonal {
namespace {

class ArrivalsTask : public Task {
 public:
  ArrivalsTask(Context& context, std::shared_ptr<const Survey> survey)
      : context_(context), survey_(std::move(survey)), buffers_(context, *survey_) {}

  void run(const Slab& slab) override {
    std::vector<NamedArgument> arguments = buffers_.arguments(slab);
    arguments.push_back({"arrivals", slab.output("arrivals").data});
    context_.launch("arrivals", arguments);
  }

 private:
  Context& context_;
  std::shared_ptr<const Survey> survey_;
  SurveyBuffers buffers_;
};

class WriteArrivalsTask : public Task {
 public:
  WriteArrivalsTask(Context& context, const formats::Destination& destination, const ArraySpec& spec,
                    bool as_pairs)
      : context_(context),
        sources_(names_in(spec, "source_names", spec.axes[0].size)),
        receivers_(names_in(spec, "receiver_names", spec.axes[1].size)),
        as_pairs_(as_pairs),
        table_(destination, header()) {}

  void run(const Slab& slab) override {
    const ArrayView& times = slab.input("arrivals");
    for (std::int64_t source = 0, at = 0; source < times.shape[0]; ++source) {
      const std::string& name = sources_[times.offset[0] + source];
      std::vector<formats::Cell> row = {name};
      for (const std::string& receiver : receivers_) {
        row.push_back(times.dtype == DType::float32 ? formats::Cell(times.as<float>()[at])
                                                    : formats::Cell(times.as<double>()[at]));
        if (std::isinf(times.dtype == DType::float32 ? times.as<float>()[at] : times.as<double>()[at]))
          ++unreached_;
        if (as_pairs_) table_.write({name, receiver, row.back()});
        ++at;
      }
      if (!as_pairs_) table_.write(row);
    }
  }

  State save(const Slab& /*whole_ports*/) override {
    State state;
    table_.save(state);
    state.put("unreached", unreached_);
    return state;
  }

  void restore(const State& state, const Slab& /*whole_ports*/) override {
    table_.restore(state);
    unreached_ += state.get<std::int64_t>("unreached");
  }

  void finish(const Slab& /*whole_ports*/) override {
    table_.close();
    if (unreached_ > 0)
      context_.warn(
          fmt::format("{} of the times are infinite: a receiver is in a wall, cut off, or later than `stop`",
                      unreached_));
  }

 private:
  [[nodiscard]] std::vector<std::string> header() const {
    if (as_pairs_) return {"source", "receiver", "time"};
    std::vector<std::string> columns = {"source"};
    columns.insert(columns.end(), receivers_.begin(), receivers_.end());
    return columns;
  }

  Context& context_;
  std::vector<std::string> sources_;
  std::vector<std::string> receivers_;
  bool as_pairs_;
  formats::TableWriter table_;
  std::int64_t unreached_ = 0;
};

}  // namespace

Plan plan_arrivals(Step& step) {
  const auto survey = std::make_shared<const Survey>(step);
  step.use("arrivals", {.constants = {{"REAL", kernel_type_of(survey->times.dtype)}}});

  Plan plan;
  plan.outputs["arrivals"] = survey->output(survey->times.dtype);
  plan.outputs["arrivals"].axes.push_back({"receiver", std::ssize(survey->receivers)});
  if (is_batch(survey->times)) plan.splits = {survey->split("arrivals")};
  plan.scratch_bytes = [survey](int, std::int64_t) { return survey->scratch_bytes(); };
  plan.sharing = Sharing::parallel;
  plan.start = [survey](Context& context) { return std::make_unique<ArrivalsTask>(context, survey); };
  return plan;
}

Plan plan_write_arrivals(Step& step) {
  Plan plan;
  plan.splits = {{.axes = {{"arrivals", 0}}}};
  plan.sharing = Sharing::resumable;
  plan.start = [path = step.path("path"), spec = step.input("arrivals"),
                as_pairs = step.param("layout") == "pairs"](Context& context) {
    return std::make_unique<WriteArrivalsTask>(context, formats::stage(context, path), spec, as_pairs);
  };
  return plan;
}

}  // namespace kiln::eikonal
