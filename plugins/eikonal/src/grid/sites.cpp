#include "grid/sites.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <kiln/error.hpp>
#include <kiln/text.hpp>
#include <map>
#include <set>

#include "formats/text_table.hpp"
#include "grid/frame.hpp"

namespace kiln::eikonal {
namespace {

bool is_position(const Value& value, int rank) {
  return value.is_list() && std::ssize(value.as_list()) == rank &&
         std::ranges::all_of(value.as_list(), &Value::is_number);
}

/// The first axis along which the point is not on the grid.
std::optional<int> axis_outside(const Position& index, const Domain& domain) {
  for (int i = 0; i < domain.rank(); ++i) {
    if (!(index[i] >= 0 && index[i] <= static_cast<double>(domain.axis(i).size - 1))) return i;
  }
  return std::nullopt;
}

Value shape_of(const Domain& domain) { return Value::list_of(domain.array(DType::float32).shape()); }

class SiteReader {
 public:
  SiteReader(const Step& step, std::string role, const Domain& domain)
      : step_(step), role_(std::move(role)), domain_(domain), frame_(step, domain) {}

  std::vector<Site> read() && {
    if (step_.has_param(role_)) read_list(step_.param(role_));
    if (step_.has_param(table_param_)) read_table(step_.path(table_param_));
    return std::move(sites_);
  }

 private:
  void read_list(const Value& given) {
    const bool is_many = given.is_list() && !given.as_list().empty() && given.as_list()[0].is_list();
    for (const Value& point : is_many ? given.as_list() : Value::List{given}) {
      if (!is_position(point, domain_.rank())) {
        step_.refuse_param(role_, fmt::format("a {} on this grid is a list of {} numbers, not {}", role_,
                                              domain_.rank(), point.to_string()));
      }
      add(point.as<Position>(), "", "");
    }
  }

  void read_table(const std::filesystem::path& path) {
    const auto choices = column_choices(step_, domain_);
    std::vector<std::string> likely = {"name", "start", "label"};
    for (const auto& names : choices) likely.insert(likely.end(), names.begin(), names.end());
    const formats::TextTable table(path, likely);
    if (table.size() == 0) refuse("{} lists no {}", table.name(), role_);
    const std::vector<std::size_t> columns = find_columns(table, choices);
    const auto name = table.find_first_column({"name", "id", "station", role_});
    // A table of stations may serve as both, and its other columns mean nothing for receivers.
    const auto start = role_ == "source" ? table.find_column("start") : std::nullopt;
    const auto label = role_ == "source" ? table.find_column("label") : std::nullopt;

    for (std::int64_t i = 0; i < table.size(); ++i) {
      const formats::TextRow row = table.row(i);
      Position position;
      for (const std::size_t column : columns) position.push_back(table.number(row, column));
      Site& site = add(position, name ? row.cells[*name] : "", table.place(row));
      if (start) site.start = table.number(row, *start);
      if (!label) continue;
      const std::int64_t number = table.integer(row, *label);
      if (number == 0 || number != static_cast<int>(number))
        refuse("{}: a label is a 32-bit integer other than 0, not {}", table.place(row), number);
      site.label = static_cast<int>(number);
    }
  }

  static std::vector<std::size_t> find_columns(const formats::TextTable& table,
                                               const std::vector<std::vector<std::string>>& choices) {
    for (const auto& names : choices) {
      std::vector<std::size_t> columns;
      for (const std::string& name : names) {
        if (const auto column = table.find_column(name)) columns.push_back(*column);
      }
      if (columns.size() == names.size()) return columns;
    }
    refuse(
        "{} needs the columns {}, but has {}; `columns` names those that hold the position, in the order of "
        "the array's axes",
        table.name(), join(choices[0]), join(table.columns()));
  }

  Site& add(const Position& position, const std::string& name, const std::string& place) {
    Site site{name.empty() ? std::to_string(sites_.size()) : name,
              fmt::format("the {} {}at [{}]{}", role_, name.empty() ? "" : "'" + name + "' ",
                          fmt::join(position, ", "), place.empty() ? "" : " (" + place + ")"),
              frame_.to_index(position), 0, static_cast<int>(sites_.size()) + 1};
    if (const std::optional<int> axis = axis_outside(site.index, domain_)) {
      step_.refuse_param(
          place.empty() ? role_ : table_param_,
          fmt::format("{} is outside the grid: its index on axis {} is {}, and the nodes are 0 to {}",
                      site.description, *axis, site.index[*axis], domain_.axis(*axis).size - 1));
    }
    return sites_.emplace_back(std::move(site));
  }

  const Step& step_;
  std::string role_;
  std::string table_param_ = role_ + "_table";
  const Domain& domain_;
  Frame frame_;
  std::vector<Site> sites_;
};

void check_stop(const Step& step, const std::vector<Site>& sources) {
  const Value& stop = step.param("stop");
  if (stop.is_null() || sources.empty()) return;
  const double first = std::ranges::min(sources, {}, &Site::start).start;
  if (stop.as_number() < first) {
    step.refuse_param(
        "stop",
        fmt::format("the first source starts at {}, so a `stop` of {} would leave every node unreached",
                    first, stop.as_number()));
  }
}

}  // namespace

// x, y and z are never assumed: they run with the axes of a NIfTI image, and against those of most arrays.
std::vector<std::vector<std::string>> column_choices(const Step& step, const Domain& domain) {
  auto names = step.param("columns").as<std::vector<std::string>>();
  if (step.has_param("columns")) {
    if (std::ssize(names) != domain.rank())
      step.refuse_param("columns", fmt::format("name a column for each of the {} axes", domain.rank()));
    if (std::set(names.begin(), names.end()).size() < names.size())
      step.refuse_param("columns", "each axis needs a column of its own");
    return {names};
  }
  std::vector<std::string> plain = {"i", "j", "k"};
  plain.resize(domain.rank());
  for (int i = 0; i < domain.rank(); ++i) names.push_back(domain.axis(i).name);
  if (std::ranges::count(names, "") > 0) return {plain};
  return {names, plain};
}

std::vector<Site> read_sites(const Step& step, const std::string& role, const Domain& domain) {
  return SiteReader(step, role, domain).read();
}

std::vector<Site> read_sources(const Step& step, const Domain& domain) {
  std::vector<Site> sources = read_sites(step, "source", domain);
  if (sources.empty() && !step.has_input("seeds"))
    step.refuse_param("source", "there is no source: set `source` or `source_table`, or connect `seeds`");
  if (!sources.empty() && step.has_input("seeds"))
    step.refuse_param("source", "sources are either points or the image `seeds`, not both");
  const Value& start = step.param("start");
  if (!start.is_null() && sources.empty())
    step.refuse_param("start", "only points have start times; `seeds` start at 0");
  if (start.is_list() && start.as_list().size() != sources.size()) {
    step.refuse_param("start", fmt::format("there are {} sources, but {} start times", sources.size(),
                                           start.as_list().size()));
  }
  for (std::size_t i = 0; i < sources.size() && !start.is_null(); ++i)
    sources[i].start += (start.is_list() ? start.as_list()[i] : start).as_number();
  check_stop(step, sources);
  return sources;
}

void require_distinct_names(const Step& step, const std::string& role, const std::vector<Site>& sites) {
  std::map<std::string_view, const Site*> named;
  for (const Site& site : sites) {
    const auto [first, is_new] = named.emplace(site.name, &site);
    if (is_new) continue;
    step.refuse_param(role + "_table", fmt::format("{} and {} are both called '{}' in the results",
                                                   first->second->description, site.description, site.name));
  }
}

void attach_sources(ArraySpec& times, const std::vector<Site>& sources) {
  Value::List list;
  for (const Site& source : sources)
    list.emplace_back(
        Value::Map{{"name", source.name}, {"index", Value::list_of(source.index)}, {"start", source.start}});
  if (list.empty()) return;
  set(times.attributes, "sources", std::move(list));
  set(times.attributes, "grid_shape", shape_of(Domain::of_fields(times)));
}

std::vector<Site> attached_sources(const ArraySpec& times) {
  const Value* list = find(times.attributes, "sources");
  if (list == nullptr || !list->is_list()) return {};
  if (is_batch(times) && std::ssize(list->as_list()) != times.axes[0].size) return {};
  const Domain domain = Domain::of_fields(times);
  // Cropping or resizing keeps the attributes, but moves the nodes.
  const Value* shape = find(times.attributes, "grid_shape");
  if (shape == nullptr || *shape != shape_of(domain)) return {};
  std::vector<Site> sources;
  for (const Value& entry : list->as_list()) {
    const auto part = [&](std::string_view name) {
      const Value* found = entry.is_map() ? find(entry.as_map(), name) : nullptr;
      return found != nullptr ? *found : Value();
    };
    if (!is_position(part("index"), domain.rank()) || !part("start").is_number()) return {};
    sources.push_back(
        {part("name").to_string(), "", part("index").as<Position>(), part("start").as_number()});
    if (axis_outside(sources.back().index, domain)) return {};
  }
  return sources;
}

Value::List field_names(const ArraySpec& times) {
  const std::vector<Site> sources = attached_sources(times);
  if (!is_batch(times)) return {sources.size() == 1 ? sources[0].name : "first"};
  Value::List names = names_of(sources);
  while (std::ssize(names) < times.axes[0].size) names.emplace_back(std::to_string(names.size()));
  return names;
}

Value::List names_of(const std::vector<Site>& sites) {
  Value::List names;
  for (const Site& site : sites) names.emplace_back(site.name);
  return names;
}

}  // namespace kiln::eikonal
