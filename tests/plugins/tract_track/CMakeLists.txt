kiln_add_test(tract_track kiln_test_files)
target_sources(test_tract_track PRIVATE ../tract_tractogram/tractograms.cpp)
