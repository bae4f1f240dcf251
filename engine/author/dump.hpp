#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "jit/jit.hpp"
#include "plugin/variant.hpp"

namespace kiln::author {

/// Names and values, for people.
using Summary = std::vector<std::vector<std::string>>;

/// Writes the variant's source, its code and its resource use into `folder`, in place of an earlier dump's.
Summary dump_variant(const Variant& variant, const Target& target, Jit& jit,
                     const std::filesystem::path& folder);

}  // namespace kiln::author
