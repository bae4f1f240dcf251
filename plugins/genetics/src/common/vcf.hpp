// Genotypes from and to VCF files. docs/genetics.md says what is tolerated, skipped and refused.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "common/haplotypes.hpp"
#include "formats/binary_file.hpp"

namespace kiln::genetics {

enum class VcfUse {
  statistics,  ///< Takes every record with diploid or haploid calls.
  founders,    ///< Skips records with a missing call or without exactly one ALT, and refuses a lack of phase.
};

struct VcfContent {
  Haplotypes haplotypes;  ///< Of one population, called "all".
  Value::Map counts;      ///< Of samples, records, missing calls and skipped records; for `Context::report`.
  std::vector<std::string> warnings;
};

VcfContent read_vcf(const std::filesystem::path& path, VcfUse use);

/// Sorts the individuals into the populations that a table names. Returns warnings.
std::vector<std::string> assign_populations(HaplotypeLayout& layout, const std::filesystem::path& table);

/// Writes BGZF if the name ends in .gz or .bgz, and percent-encodes what a name may not hold. Returns the
/// number of records.
std::int64_t write_vcf(const formats::Destination& destination, const HaplotypeLayout& layout,
                       std::span<const std::uint32_t> bits, std::span<const Site> sites);

}  // namespace kiln::genetics
