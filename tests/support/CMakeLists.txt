add_library(kiln_test_support STATIC fixtures.cpp pipelines.cpp)
target_include_directories(kiln_test_support PUBLIC ..)
target_link_libraries(kiln_test_support PUBLIC kiln_pipeline GTest::gtest GTest::gmock)
target_compile_options(kiln_test_support PRIVATE -O2)
