// Sources and receivers: points that a step lists, or reads from a table.
#pragma once

#include <string>
#include <vector>

#include "grid/domain.hpp"

namespace kiln::eikonal {

struct Site {
  std::string name;         ///< Its number from 0, unless a table names it.
  std::string description;  ///< For messages: "the source 'A' at [3, 4.5] (shots.csv:7)".
  Position index;
  double start = 0;
  int label = 0;  ///< Its number from 1, unless a table gives another.
};

/// The names that a table's columns for the axes may have, the preferred ones first.
std::vector<std::vector<std::string>> column_choices(const Step& step, const Domain& domain);
/// Those of the parameters ROLE and ROLE_table, in that order. Refuses any outside the grid.
std::vector<Site> read_sites(const Step& step, const std::string& role, const Domain& domain);
/// The same for `source`, with the step's `start`.
std::vector<Site> read_sources(const Step& step, const Domain& domain);
/// For sites that each get a row or a column of a table.
void require_distinct_names(const Step& step, const std::string& role, const std::vector<Site>& sites);

/// Travel times carry their sources as an attribute, for the steps that follow.
void attach_sources(ArraySpec& times, const std::vector<Site>& sources);
/// Empty if the array has none, or they do not fit it.
std::vector<Site> attached_sources(const ArraySpec& times);
/// A name for each field. One from several sources is "first", for the first arrival.
Value::List field_names(const ArraySpec& times);
Value::List names_of(const std::vector<Site>& sites);

}  // namespace kiln::eikonal
