# Builds that check themselves as they run. scripts/sanitize and scripts/fuzz make them.
set(KILN_SANITIZE "" CACHE STRING "address (which includes undefined behaviour), thread, or nothing")
option(KILN_FUZZ "Build the fuzzers in tests/fuzz; needs Clang" OFF)

if(KILN_SANITIZE STREQUAL address)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  # An index beyond a vector's size may still lie within its allocation.
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
elseif(KILN_SANITIZE STREQUAL thread)
  set(sanitizers -fsanitize=thread)
elseif(KILN_SANITIZE)
  message(FATAL_ERROR "KILN_SANITIZE must be address, thread or empty, not '${KILN_SANITIZE}'")
endif()

if(KILN_SANITIZE)
  add_compile_options(${sanitizers} -g1 -fno-omit-frame-pointer)
  add_link_options(${sanitizers})
endif()

if(KILN_FUZZ)
  if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang OR NOT KILN_SANITIZE STREQUAL address)
    message(FATAL_ERROR "KILN_FUZZ needs Clang, and KILN_SANITIZE=address")
  endif()
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
