#pragma once

#include <vector>

#include "grid/sites.hpp"

namespace kiln::eikonal {

/// The fields of a step's input `times`, their sources as far as they are known, and the step's receivers.
struct Survey {
  explicit Survey(const Step& step);

  /// An output's axis of fields, with the names of both ends of each pair.
  [[nodiscard]] ArraySpec output(DType dtype) const;
  /// Cuts a batch, and the output `port`, by field.
  [[nodiscard]] Split split(const std::string& port) const;
  [[nodiscard]] std::size_t scratch_bytes() const;

  ArraySpec times;
  Domain domain;
  std::int64_t fields;
  std::vector<Source> sources;  ///< Field by field, with their own start times.
  int sources_per_field;
  std::vector<Point> receivers;
  Value::List receiver_names;
};

/// A survey on the device.
class SurveyBuffers {
 public:
  SurveyBuffers(Context& context, const Survey& survey);

  /// What kernels take for the slab's fields: `grid`, `times`, `sources`, `sources_per_field`, `receivers`,
  /// `receiver_count` and `pairs`.
  [[nodiscard]] std::vector<NamedArgument> arguments(const Slab& slab) const;
  [[nodiscard]] std::int64_t pairs(const Slab& slab) const;

 private:
  [[nodiscard]] Range fields(const Slab& slab) const;

  const Survey& survey_;
  Buffer sources_;
  Buffer receivers_;
};

/// Refuses lists that eikonal.rays did not make.
std::int64_t rays_per_field(const ArraySpec& rays);
/// The names that `Survey::output` attached, as `source_names` or `receiver_names`; else `count` numbers.
std::vector<std::string> names_in(const ArraySpec& spec, std::string_view attribute, std::int64_t count);

}  // namespace kiln::eikonal
