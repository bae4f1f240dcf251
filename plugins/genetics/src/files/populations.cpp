#include <algorithm>
#include <kiln/error.hpp>
#include <kiln/text.hpp>
#include <map>

#include "common/vcf.hpp"
#include "formats/text_rows.hpp"

namespace kiln::genetics {
namespace {

/// The index of the cell that has the first of these names, in any letter case.
std::optional<std::size_t> cell_called(const formats::TextRow& row,
                                       std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    const auto found = std::ranges::find(row.cells, name, to_lower);
    if (found != row.cells.end()) return found - row.cells.begin();
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::string> assign_populations(HaplotypeLayout& layout, const std::filesystem::path& table) {
  std::map<std::string, std::string> population_of;
  for (const Individual& individual : layout.individuals) population_of[individual.name] = "";

  // Such tables often have no header. Titles and other people's rows name no sample, and so do no harm.
  const formats::TextRows rows(table);
  std::size_t sample_column = 0;
  std::size_t population_column = 1;
  for (std::int64_t i = 0; i < rows.size(); ++i) {
    const formats::TextRow row = rows.row(i);
    const auto known =
        sample_column < row.cells.size() ? population_of.find(row.cells[sample_column]) : population_of.end();
    if (known == population_of.end()) {
      if (const auto column = cell_called(row, {"population", "pop"})) {
        population_column = *column;
        sample_column =
            cell_called(row, {"sample", "id", "iid", "individual"}).value_or(*column == 0 ? 1 : 0);
      }
      continue;
    }
    const std::string population = population_column < row.cells.size() ? row.cells[population_column] : "";
    if (!known->second.empty() && known->second != population) {
      refuse("{}: the sample {} is already in the population {}", rows.place(row), known->first,
             known->second);
    }
    known->second = population;
  }

  layout.populations.clear();
  std::size_t unassigned = 0;
  for (Individual& individual : layout.individuals) {
    const std::string& given = population_of[individual.name];
    const std::string name = given.empty() ? "unassigned" : given;
    unassigned += given.empty();
    individual.population =
        static_cast<int>(std::ranges::find(layout.populations, name) - layout.populations.begin());
    if (individual.population == std::ssize(layout.populations)) layout.populations.push_back(name);
  }
  if (unassigned == layout.individuals.size()) {
    refuse(
        "{} gives a population to none of the samples, such as {}; expected the columns 'sample' and "
        "'population'",
        rows.name(), layout.individuals.front().name);
  }
  if (unassigned == 0) return {};
  return {fmt::format("{} leaves out {} samples, which form the population 'unassigned'", rows.name(),
                      unassigned)};
}

}  // namespace kiln::genetics
