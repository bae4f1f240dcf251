add_library(kiln_test_support STATIC fixtures.cpp pipelines.cpp stored.cpp)
target_include_directories(kiln_test_support PUBLIC ..)
target_link_libraries(kiln_test_support PUBLIC kiln_pipeline GTest::gtest GTest::gmock)
target_compile_options(kiln_test_support PRIVATE -O2)
find_package(TIFF 4.5 QUIET)
target_compile_definitions(kiln_test_support PRIVATE KILN_HAS_TIFF=$<IF:$<BOOL:${TIFF_FOUND}>,true,false>
  KILN_STORED_SAMPLES="${PROJECT_SOURCE_DIR}/tests/stored")
