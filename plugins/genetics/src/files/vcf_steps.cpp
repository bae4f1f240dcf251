#include <algorithm>

#include "common/vcf.hpp"
#include "files/files.hpp"
#include "formats/staging.hpp"

namespace kiln::genetics {

Plan plan_read_vcf(Step& step) {
  // Only the last record settles the shapes, so the file is read here, once, and kept as bits.
  VcfContent content = read_vcf(step.path("path"),
                                step.param("as_founders").as_bool() ? VcfUse::founders : VcfUse::statistics);
  for (const std::string& warning : content.warnings) step.warn(warning);
  HaplotypeLayout& layout = content.haplotypes.layout;
  if (step.has_param("populations")) {
    for (const std::string& warning : assign_populations(layout, step.path("populations")))
      step.warn(warning);
  }

  Plan plan;
  layout.declare_outputs(plan);
  plan.start = for_each_slab([content = std::move(content)](Context& context, const Slab& slab) {
    if (slab.outputs.contains("haplotypes")) {
      std::ranges::copy(content.haplotypes.bits, slab.output("haplotypes").as<std::uint32_t>());
    }
    if (slab.outputs.contains("sites"))
      std::ranges::copy(content.haplotypes.sites, slab.output("sites").as<Site>());
    for (const auto& [name, count] : content.counts) context.report(name, count);
  });
  return plan;
}

Plan plan_write_vcf(Step& step) {
  Plan plan;
  plan.start = for_each_slab([layout = HaplotypeLayout::of_inputs(step), path = step.path("path")](
                                 Context& context, const Slab& slab) {
    const ArrayView& bits = slab.input("haplotypes");
    const std::span words(bits.as<const std::uint32_t>(), bits.elements());
    const std::span sites(slab.input("sites").as<const Site>(), layout.columns());
    context.report("records", write_vcf(formats::stage(context, path), layout, words, sites));
  });
  return plan;
}

}  // namespace kiln::genetics
