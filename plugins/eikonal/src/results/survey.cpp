#include "results/survey.hpp"

#include <kiln/error.hpp>
#include <kiln/sizes.hpp>

namespace kiln::eikonal {

Survey::Survey(const Step& step)
    : times(step.input("times")),
      domain(Domain::of_fields(times)),
      fields(is_batch(times) ? times.axes[0].size : 1) {
  for (const Site& site : attached_sources(times))
    sources.push_back({domain.point_at(site.index), site.start, 0});
  sources_per_field = fields == 0 ? 0 : static_cast<int>(std::ssize(sources) / fields);
  const std::vector<Site> sites = read_sites(step, "receiver", domain);
  if (sites.empty())
    step.refuse_param("receiver", "there is no receiver: set `receiver` or `receiver_table`");
  require_distinct_names(step, "receiver", sites);
  for (const Site& site : sites) receivers.push_back(domain.point_at(site.index));
  receiver_names = names_of(sites);
}

ArraySpec Survey::output(DType dtype) const {
  return {.dtype = dtype,
          .axes = {{"source", fields}},
          .attributes = {{"source_names", field_names(times)}, {"receiver_names", receiver_names}}};
}

Split Survey::split(const std::string& port) const {
  Split split{.axes = {{port, 0}}};
  if (is_batch(times)) split.axes["times"] = 0;
  return split;
}

std::size_t Survey::scratch_bytes() const { return buffer_bytes(sources) + buffer_bytes(receivers); }

SurveyBuffers::SurveyBuffers(Context& context, const Survey& survey)
    : survey_(survey),
      sources_(survey.sources.empty() ? Buffer() : context.upload(survey.sources)),
      receivers_(context.upload(survey.receivers)) {}

Range SurveyBuffers::fields(const Slab& slab) const {
  return is_batch(survey_.times) ? slab.input("times").range(0) : Range{0, 1};
}

std::int64_t SurveyBuffers::pairs(const Slab& slab) const {
  return fields(slab).size() * std::ssize(survey_.receivers);
}

std::vector<NamedArgument> SurveyBuffers::arguments(const Slab& slab) const {
  return {
      {"grid", survey_.domain.grid()},
      {"times", slab.input("times").data},
      {"sources", sources_.as<std::byte>() + fields(slab).begin * survey_.sources_per_field * sizeof(Source)},
      {"sources_per_field", survey_.sources_per_field},
      {"receivers", receivers_},
      {"receiver_count", static_cast<int>(survey_.receivers.size())},
      {"pairs", pairs(slab)}};
}

std::int64_t rays_per_field(const ArraySpec& rays) {
  const Value* names = find(rays.attributes, "receiver_names");
  const Value* coordinates = find(rays.attributes, "coordinates");
  if (names == nullptr || !names->is_list() || names->as_list().empty() || coordinates == nullptr ||
      !coordinates->is_string())
    refuse("the input 'rays' must come from eikonal.rays");
  return std::ssize(names->as_list());
}

std::vector<std::string> names_in(const ArraySpec& spec, std::string_view attribute, std::int64_t count) {
  const Value* given = find(spec.attributes, attribute);
  const bool fits = given != nullptr && given->is_list() && std::ssize(given->as_list()) == count;
  std::vector<std::string> names(count);
  for (std::int64_t i = 0; i < count; ++i)
    names[i] = fits ? given->as_list()[i].to_string() : std::to_string(i);
  return names;
}

}  // namespace kiln::eikonal
