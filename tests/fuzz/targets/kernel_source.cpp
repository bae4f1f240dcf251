// What happens to a kernel's source before a compiler sees it.
#include <algorithm>

#include "fuzz/harness.hpp"
#include "jit/directives.hpp"
#include "jit/host_source.hpp"
#include "jit/source_tree.hpp"

namespace kiln::fuzz {
namespace {

KILN_FUZZ_TARGET(kernel_source) {
  std::size_t done = 0;
  for (const Directive& directive : scan_directives(input)) {
    require(done <= directive.begin && directive.begin < directive.end && directive.end <= input.size(),
            "directives follow each other within the text");
    done = directive.end;
  }
  require(std::ranges::count(to_host_source(input), '\n') == std::ranges::count(input, '\n'),
          "lines keep their numbers");

  if (may_leave_folder(input) || input.find("include") == std::string_view::npos) return;
  write_input("part.cuh", "#pragma once\n#include \"k.cu\"\n");
  CompileRequest request;
  request.source = write_input("k.cu", input);
  request.root = folder();
  // A compiler's log quotes the source, so it can hold anything too.
  static_cast<void>(SourceTree(request).with_author_paths(input));
}

}  // namespace
}  // namespace kiln::fuzz
