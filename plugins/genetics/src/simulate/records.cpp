#include "simulate/records.hpp"

#include <array>
#include <kiln/error.hpp>
#include <span>

#include "formats/staging.hpp"
#include "formats/table_writer.hpp"
#include "kernels/simulate/records.cuh"
#include "simulate/simulate.hpp"

namespace kiln::genetics {
namespace simulate {
namespace {

constexpr std::array statistic_names = {"replicate",
                                        "generation",
                                        "individuals",
                                        "segregating_sites",
                                        "pi",
                                        "mean_fitness",
                                        "singletons",
                                        "fixations",
                                        "neutral_segregating_sites",
                                        "neutral_pi",
                                        "neutral_fixations",
                                        "genetic_mean",
                                        "genetic_variance",
                                        "phenotypic_mean",
                                        "phenotypic_variance"};
constexpr int trait_statistics = 4;
static_assert(sizeof(::genetics::simulate::Statistics) == statistic_names.size() * sizeof(double));

class RecordWriter : public Task {
 public:
  RecordWriter(Context& context, const std::filesystem::path& path, const std::vector<std::string>& names)
      : table_(formats::stage(context, path), names), columns_(names.size()) {}

  void run(const Slab& slab) override {
    const ArrayView& records = slab.input("records");
    for (std::int64_t first = 0; first < records.elements(); first += records.shape.back()) {
      const std::span row(records.as<double>() + first, columns_);
      table_.write({row.begin(), row.end()});
    }
  }

  State save(const Slab& /*whole_ports*/) override {
    State state;
    table_.save(state);
    return state;
  }

  void restore(const State& state, const Slab& /*whole_ports*/) override { table_.restore(state); }
  void finish(const Slab& /*whole_ports*/) override { table_.close(); }

 private:
  formats::TableWriter table_;
  std::size_t columns_;
};

}  // namespace

ArraySpec records_spec(std::int64_t replicates, std::optional<std::int64_t> records, bool has_trait) {
  const Value::List names(statistic_names.begin(),
                          statistic_names.end() - (has_trait ? 0 : trait_statistics));
  ArraySpec spec{
      .dtype = DType::float64, .axes = {{"replicate", replicates}}, .attributes = {{"statistics", names}}};
  if (records) spec.axes.push_back({"record", *records});
  spec.axes.push_back({"statistic", statistic_names.size()});
  return spec;
}

std::vector<std::string> statistics_in(const ArraySpec& spec) {
  const Value* list = find(spec.attributes, "statistics");
  if (list == nullptr || spec.axes.back().size != std::ssize(statistic_names)) {
    refuse("the input, {}, is not the summary or the series of genetics.simulate", spec.to_string());
  }
  if (spec.elements() == 0) refuse("the series is empty; set 'record_every' in genetics.simulate");
  std::vector<std::string> names;
  for (const Value& name : list->as_list()) names.push_back(name.as_string());
  return names;
}

}  // namespace simulate

Plan plan_write_records(Step& step) {
  Plan plan;
  plan.splits.push_back({.axes = {{"records", 0}}});
  plan.sharing = Sharing::resumable;
  plan.start = [path = step.path("path"),
                names = simulate::statistics_in(step.input("records"))](Context& context) {
    return std::make_unique<simulate::RecordWriter>(context, path, names);
  };
  return plan;
}

}  // namespace kiln::genetics
