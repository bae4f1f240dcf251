# Each file of python/tests is one test for CTest, so that they share the cores with the others.
find_package(Python QUIET COMPONENTS Interpreter)
execute_process(COMMAND ${Python_EXECUTABLE} -m pytest --version RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
if(NOT status EQUAL 0)
  message(STATUS "${Python_EXECUTABLE} has no pytest, so the Python tests are left out")
  return()
endif()

set(variables PYTHONPATH=${PROJECT_BINARY_DIR}/python KILN=$<TARGET_FILE:kiln>
  KILN_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache)
file(GLOB files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/python/tests/test_*.py)
foreach(file IN LISTS files)
  cmake_path(GET file STEM name)
  add_test(NAME Python.${name} COMMAND ${Python_EXECUTABLE} -m pytest --quiet -p no:cacheprovider ${file})
  # Status 5 means that the whole file skipped itself. The cost starts these long tests first.
  set_tests_properties(Python.${name} PROPERTIES LABELS python ENVIRONMENT "${variables}" SKIP_RETURN_CODE 5 COST 30)
endforeach()
