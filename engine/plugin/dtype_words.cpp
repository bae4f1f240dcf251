#include "plugin/dtype_words.hpp"

#include "kiln/text.hpp"

namespace kiln {

std::vector<DType> all_dtypes() {
  std::vector<DType> dtypes;
  for (int i = 0; i <= static_cast<int>(DType::complex128); ++i) dtypes.push_back(static_cast<DType>(i));
  return dtypes;
}

std::vector<DType> dtypes_called(std::string_view word) {
  const std::string lower = to_lower(word);
  std::vector<DType> dtypes = all_dtypes();
  std::erase_if(dtypes, [&](DType dtype) {
    const bool is_real = dtype != DType::boolean && !is_complex(dtype);
    const bool is_in_group = lower == "real" || lower == (is_floating(dtype) ? "floating" : "integer");
    return lower != name_of(dtype) && !(is_real && is_in_group);
  });
  return dtypes;
}

std::vector<std::string> dtype_words() {
  std::vector<std::string> words = {"real", "integer", "floating"};
  for (const DType dtype : all_dtypes()) words.emplace_back(name_of(dtype));
  return words;
}

}  // namespace kiln
