#include "common/haplotypes.hpp"

#include <algorithm>
#include <kiln/error.hpp>
#include <tuple>

#include "common/host_memory.hpp"

namespace kiln::genetics {
namespace {

constexpr std::int64_t site_fields = sizeof(Site) / sizeof(std::int64_t);

const Value& layout_attribute(const ArraySpec& spec, std::string_view port, std::string_view name) {
  const Value* value = find(spec.attributes, name);
  if (value == nullptr) {
    refuse("the input '{}' lacks the attribute '{}'; connect it to the output '{}' of a genetics step", port,
           name, port);
  }
  return *value;
}

}  // namespace

void HaplotypeLayout::add_population(const std::string& name, std::int64_t size) {
  // Each name is held here, and in the attributes of the ports that it passes.
  constexpr double bytes_per_name = 400;
  const double total = static_cast<double>(std::ssize(individuals) + size);
  check_host_memory(total * (bytes_per_name + static_cast<double>(4 * name.size())),
                    fmt::format("the names of {} individuals", total));
  for (std::int64_t number = 1; number <= size; ++number) {
    individuals.push_back({fmt::format("{}_{}", name, number), static_cast<int>(populations.size())});
  }
  populations.push_back(name);
}

void HaplotypeLayout::declare_outputs(Plan& plan) const {
  Value::List names;
  Value::List memberships;
  for (const Individual& individual : individuals) {
    names.emplace_back(individual.name);
    memberships.emplace_back(individual.population);
  }
  plan.outputs["haplotypes"] = {
      .dtype = DType::uint32,
      .axes = {{"plane", has_missing ? 2 : 1}, {"haplotype", rows()}, {"word", words}},
      .attributes = {{"individuals", std::move(names)},
                     {"memberships", std::move(memberships)},
                     {"populations", Value::List(populations.begin(), populations.end())}}};
  plan.outputs["sites"] = {
      .dtype = DType::int64,
      .axes = {{"site", columns()}, {"field", site_fields}},
      .attributes = {{"chromosomes", Value::List(chromosomes.begin(), chromosomes.end())},
                     {"records", records}}};
  if (!spans) return;
  Value::List ends;
  for (const Range span : *spans) ends.insert(ends.end(), {span.begin, span.end});
  set(plan.outputs["sites"].attributes, "spans", std::move(ends));
}

HaplotypeLayout HaplotypeLayout::of_sites(const Step& step) {
  const ArraySpec& table = step.input("sites");
  HaplotypeLayout layout;
  layout.chromosomes = layout_attribute(table, "sites", "chromosomes").as<std::vector<std::string>>();
  layout.records = layout_attribute(table, "sites", "records").as_string();
  if (const Value* attribute = find(table.attributes, "spans")) {
    const Value::List& ends = attribute->as_list();
    layout.spans.emplace();
    for (std::size_t i = 1; i < ends.size(); i += 2)
      layout.spans->push_back({ends[i - 1].as_int(), ends[i].as_int()});
  }
  layout.words = table.axes.at(0).size / sites_per_word;
  if (layout.words == 0 || table.shape() != Shape{layout.columns(), site_fields} ||
      (layout.spans && layout.spans->size() != layout.chromosomes.size())) {
    refuse("the input 'sites', {}, is not a table of sites", table.to_string());
  }
  return layout;
}

HaplotypeLayout HaplotypeLayout::of_inputs(const Step& step) {
  const ArraySpec& matrix = step.input("haplotypes");
  HaplotypeLayout layout = of_sites(step);
  const Value::List& names = layout_attribute(matrix, "haplotypes", "individuals").as_list();
  const Value::List& memberships = layout_attribute(matrix, "haplotypes", "memberships").as_list();
  for (std::size_t i = 0; i < std::min(names.size(), memberships.size()); ++i) {
    layout.individuals.push_back({names[i].as_string(), static_cast<int>(memberships[i].as_int())});
  }
  if (names.empty())
    refuse("the input 'haplotypes' has no individuals; a simulation needs a 'sample_size' above 0");
  layout.populations = layout_attribute(matrix, "haplotypes", "populations").as<std::vector<std::string>>();
  layout.has_missing = matrix.axes.at(0).size == 2;
  if (matrix.shape() != Shape{layout.has_missing ? 2 : 1, layout.rows(), layout.words}) {
    refuse("the haplotypes, {}, and the sites, {}, do not belong together; take both from one step",
           matrix.to_string(), step.input("sites").to_string());
  }
  return layout;
}

void HaplotypeLayout::check(std::span<const Site> sites) const {
  const auto record_count = std::ranges::count(records, '\n');
  const auto odd = std::ranges::find_if(sites, [&](const Site& site) {
    return site.chromosome >= 0 && (site.chromosome >= std::ssize(chromosomes) || site.position < 0 ||
                                    site.position > last_position || site.record >= record_count ||
                                    site.allele < 1 || site.allele > most_alts);
  });
  if (odd == sites.end()) return;
  refuse("the row {} of the input 'sites' has a chromosome, position, record or allele that cannot be",
         odd - sites.begin());
}

std::vector<std::int64_t> columns_in_order(std::span<const Site> sites) {
  std::vector<std::int64_t> columns;
  bool is_simulated = false;
  for (std::int64_t column = 0; column < std::ssize(sites); ++column) {
    if (sites[column].chromosome < 0) continue;
    columns.push_back(column);
    is_simulated |= sites[column].record < 0;
  }
  std::ranges::stable_sort(columns, {}, [&](std::int64_t column) {
    const Site& site = sites[column];
    return std::tuple(is_simulated ? site.chromosome : 0, is_simulated ? site.position : 0, site.record,
                      site.allele);
  });
  return columns;
}

std::vector<std::span<const std::int64_t>> group_into_records(std::span<const std::int64_t> columns,
                                                              std::span<const Site> sites) {
  std::vector<std::span<const std::int64_t>> records;
  while (!columns.empty()) {
    const std::int64_t record = sites[columns[0]].record;
    std::size_t size = 1;
    while (record >= 0 && size < columns.size() && sites[columns[size]].record == record) ++size;
    records.push_back(columns.first(size));
    columns = columns.subspan(size);
  }
  return records;
}

std::vector<Range> spans_of(std::span<const Site> sites, std::size_t chromosomes) {
  std::vector<Range> spans(chromosomes);
  for (const Site& site : sites) {
    if (site.chromosome < 0) continue;
    Range& span = spans.at(site.chromosome);
    span = {span.size() == 0 ? site.position : std::min<std::int64_t>(span.begin, site.position),
            std::max<std::int64_t>(span.end, site.position + 1)};
  }
  return spans;
}

}  // namespace kiln::genetics
