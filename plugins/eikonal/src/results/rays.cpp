#include <kiln/error.hpp>
#include <kiln/sizes.hpp>
#include <memory>

#include "formats/staging.hpp"
#include "formats/table_writer.hpp"
#include "grid/frame.hpp"
#include "operations.hpp"
#include "results/survey.hpp"

namespace kiln::eikonal {
namespace {

class RaysTask : public Task {
 public:
  RaysTask(Context& context, std::shared_ptr<const Survey> survey, const Placement& placement)
      : context_(context),
        survey_(std::move(survey)),
        placement_(placement),
        buffers_(context, *survey_),
        lengths_(context.allocate(context.max_items() * survey_->receivers.size() * sizeof(std::int64_t))) {}

  void run(const Slab& slab) override {
    trace(slab, {});
    std::vector<std::int64_t> offsets(buffers_.pairs(slab) + 1);
    context_.download(&offsets[1], lengths_.data(), (offsets.size() - 1) * sizeof(std::int64_t));
    for (std::size_t i = 1; i < offsets.size(); ++i) {
      unreached_ += offsets[i] == 0 ? 1 : 0;
      short_ += offsets[i] < 0 ? 1 : 0;
      offsets[i] = offsets[i - 1] + std::abs(offsets[i]);
    }
    const RaggedView rays = context_.ragged_output("rays", buffers_.pairs(slab), offsets.back());
    context_.upload(rays.offsets, offsets.data(), offsets.size() * sizeof(std::int64_t));
    trace(slab, rays);
  }

  State save(const Slab& /*whole_ports*/) override {
    State state;
    state.put("unreached", unreached_);
    state.put("short_rays", short_);
    return state;
  }

  void restore(const State& state, const Slab& /*whole_ports*/) override {
    unreached_ += state.get<std::int64_t>("unreached");
    short_ += state.get<std::int64_t>("short_rays");
  }

  void finish(const Slab& /*whole_ports*/) override {
    context_.report("unreached_receivers", unreached_);
    context_.report("short_rays", short_);
    if (short_ > 0)
      context_.warn(
          fmt::format("{} rays end short of a source, where rounding has left the times flat", short_));
  }

 private:
  void trace(const Slab& slab, const RaggedView& rays) {
    std::vector<NamedArgument> arguments = buffers_.arguments(slab);
    arguments.insert(
        arguments.end(),
        {{"placement", placement_}, {"lengths", lengths_}, {"offsets", rays.offsets}, {"rows", rays.data}});
    context_.launch("rays", arguments);
  }

  Context& context_;
  std::shared_ptr<const Survey> survey_;
  Placement placement_;
  SurveyBuffers buffers_;
  Buffer lengths_;
  std::int64_t unreached_ = 0;
  std::int64_t short_ = 0;
};

class WriteRaysTask : public Task {
 public:
  WriteRaysTask(const formats::Destination& destination, const ArraySpec& spec)
      : rank_(spec.axes[2].size),
        sources_(names_in(spec, "source_names", spec.axes[0].size)),
        receivers_(names_in(spec, "receiver_names", rays_per_field(spec))),
        table_(destination, header(spec)) {}

  void run(const Slab& slab) override {
    const RaggedView& rays = slab.ragged_input("rays");
    if (written_ + rays.lists > sources_.size() * receivers_.size())
      refuse("the input 'rays' has more rays than it names sources and receivers for");
    for (std::int64_t i = 0; i < rays.lists; ++i, ++written_) {
      for (std::int64_t point = rays.offsets[i]; point < rays.offsets[i + 1]; ++point) {
        std::vector<formats::Cell> row = {sources_[written_ / receivers_.size()],
                                          receivers_[written_ % receivers_.size()]};
        row.insert(row.end(), rays.as<double>() + point * rank_, rays.as<double>() + (point + 1) * rank_);
        table_.write(row);
      }
    }
  }

  State save(const Slab& /*whole_ports*/) override {
    State state;
    table_.save(state);
    state.put("written_rays", written_);
    return state;
  }

  void restore(const State& state, const Slab& /*whole_ports*/) override {
    table_.restore(state);
    written_ = state.get<std::size_t>("written_rays");
  }

  void finish(const Slab& /*whole_ports*/) override { table_.close(); }

 private:
  [[nodiscard]] std::vector<std::string> header(const ArraySpec& spec) const {
    std::vector<std::string> columns = names_in(spec, "columns", rank_);
    columns.insert(columns.begin(), {"source", "receiver"});
    return columns;
  }

  std::int64_t rank_;
  std::vector<std::string> sources_;
  std::vector<std::string> receivers_;
  formats::TableWriter table_;
  std::size_t written_ = 0;
};

}  // namespace

Plan plan_rays(Step& step) {
  const auto survey = std::make_shared<const Survey>(step);
  const Domain& domain = survey->domain;
  step.use("rays", {.constants = {{"REAL", kernel_type_of(survey->times.dtype)}}});
  std::int64_t crossing = 0;
  for (int i = 0; i < domain.rank(); ++i) crossing += domain.axis(i).size;

  Plan plan;
  ArraySpec& rays = plan.outputs["rays"] = survey->output(DType::float64);
  rays.is_ragged = true;
  rays.axes.push_back({"point", crossing * std::ssize(survey->receivers)});
  rays.axes.push_back({"coordinate", domain.rank()});
  const std::vector<std::string> columns = column_choices(step, domain)[0];
  set(rays.attributes, "columns", Value::list_of(columns));
  set(rays.attributes, "coordinates", step.param("coordinates"));
  plan.splits = {survey->split("rays")};
  plan.scratch_bytes = [survey](int, std::int64_t items) {
    return survey->scratch_bytes() + buffer_bytes<std::int64_t>(items * std::ssize(survey->receivers));
  };
  plan.sharing = Sharing::parallel;
  plan.start = [survey, placement = Frame(step, domain).placement(domain)](Context& context) {
    return std::make_unique<RaysTask>(context, survey, placement);
  };
  return plan;
}

Plan plan_write_rays(Step& step) {
  static_cast<void>(rays_per_field(step.input("rays")));
  Plan plan;
  plan.splits = {{.axes = {{"rays", 0}}}};
  plan.sharing = Sharing::resumable;
  plan.start = [path = step.path("path"), spec = step.input("rays")](Context& context) {
    return std::make_unique<WriteRaysTask>(formats::stage(context, path), spec);
  };
  return plan;
}

}  // namespace kiln::eikonal
