#include <algorithm>
#include <kiln/error.hpp>
#include <kiln/text.hpp>
#include <map>

#include "common/vcf.hpp"
#include "formats/table_writer.hpp"
#include "formats/text_rows.hpp"

namespace kiln::genetics {
namespace {

/// The index of the cell that has the first of these names, whatever its letter case and punctuation.
std::optional<std::size_t> cell_called(const formats::TextRow& row,
                                       std::initializer_list<std::string_view> names) {
  const auto letters_of = [](const std::string& cell) {
    std::string letters = to_lower(cell);
    std::erase_if(letters, [](char c) { return std::string_view("#_. ").find(c) != std::string_view::npos; });
    return letters;
  };
  for (const std::string_view name : names) {
    const auto found = std::ranges::find(row.cells, name, letters_of);
    if (found != row.cells.end()) return found - row.cells.begin();
  }
  return std::nullopt;
}

struct PopulationColumns {
  std::size_t sample = 0;
  std::size_t population = 1;
};

std::optional<PopulationColumns> population_columns_in(const formats::TextRow& header,
                                                       std::size_t row_cells) {
  const auto population = cell_called(header, {"population", "pop", "populationcode", "cluster"});
  const auto sample = cell_called(header, {"sample", "sampleid", "samplename", "id", "iid", "individual"});
  if (!population) return std::nullopt;
  if (sample) return PopulationColumns{*sample, *population};
  // A title, too, may hold one of these words.
  if (*population == 0 || header.cells.size() != row_cells) return std::nullopt;
  return PopulationColumns{0, *population};
}

/// Fills in the samples that the table lists. Such tables often have no header; titles and other people's
/// rows name no sample, and so do no harm.
void read_populations(const formats::TextRows& rows, std::map<std::string, std::string>& population_of) {
  const std::size_t row_cells = rows.size() > 0 ? rows.row(rows.size() - 1).cells.size() : 0;
  std::optional<PopulationColumns> named;
  for (std::int64_t i = 0; i < rows.size(); ++i) {
    const formats::TextRow row = rows.row(i);
    const auto text_at = [&](std::size_t column) {
      return column < row.cells.size() ? formats::without_formula_guard(row.cells[column]) : "";
    };
    const PopulationColumns columns = named.value_or(PopulationColumns{});
    const auto known = population_of.find(text_at(columns.sample));
    if (known == population_of.end()) {
      if (const auto found = population_columns_in(row, row_cells)) named = found;
      continue;
    }
    if (!named && row.cells.size() > 2) {
      refuse("{}: this row has {} cells; put a header above that names the columns 'sample' and 'population'",
             rows.place(row), row.cells.size());
    }
    const std::string population = text_at(columns.population);
    if (!known->second.empty() && known->second != population)
      refuse("{}: the sample {} is already in the population {}", rows.place(row), known->first,
             known->second);
    known->second = population;
  }
}

/// Of two names that differ only in their letter case or a full stop, one is most likely a slip.
std::optional<std::string> warning_of_twins(const std::vector<std::string>& populations,
                                            const std::string& file) {
  std::map<std::string, std::string> spellings;
  for (const std::string& name : populations) {
    const auto [first, is_new] =
        spellings.emplace(to_lower(name.substr(0, name.find_last_not_of('.') + 1)), name);
    if (!is_new) return fmt::format("{}: '{}' and '{}' count as two populations", file, first->second, name);
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::string> assign_populations(HaplotypeLayout& layout, const std::filesystem::path& table) {
  std::map<std::string, std::string> population_of;
  for (const Individual& individual : layout.individuals) population_of[individual.name] = "";
  read_populations(formats::TextRows(table), population_of);

  layout.populations.clear();
  std::map<std::string, int> numbers;
  std::vector<std::string> unassigned;
  for (Individual& individual : layout.individuals) {
    const std::string& given = population_of[individual.name];
    if (given.empty()) unassigned.push_back(individual.name);
    const auto [entry, is_new] =
        numbers.try_emplace(given.empty() ? "unassigned" : given, static_cast<int>(numbers.size()));
    if (is_new) layout.populations.push_back(entry->first);
    individual.population = entry->second;
  }
  if (unassigned.size() == layout.individuals.size()) {
    refuse(
        "{} gives a population to none of the samples, such as {}; expected the columns 'sample' and "
        "'population'",
        table.string(), unassigned.front());
  }
  std::vector<std::string> warnings;
  if (const auto warning = warning_of_twins(layout.populations, table.string())) warnings.push_back(*warning);
  if (!unassigned.empty()) {
    warnings.push_back(
        fmt::format("{} leaves out {} samples, such as {}, which form the population 'unassigned'",
                    table.string(), unassigned.size(), unassigned.front()));
  }
  return warnings;
}

}  // namespace kiln::genetics
