# The build folder has the layout of an installation, and both work when moved.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME kiln)
set(CMAKE_INSTALL_MESSAGE NEVER)

# Puts a program or a shared library at `destination`, in the build folder and in an installation. It finds
# Kiln's libraries from its own place, and others where they were at build time.
function(kiln_install target destination)
  file(RELATIVE_PATH to_libraries /${destination} /lib)
  set_target_properties(${target} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${destination}
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${destination}
    INSTALL_RPATH $ORIGIN/${to_libraries}
    INSTALL_RPATH_USE_LINK_PATH ON
    BUILD_WITH_INSTALL_RPATH ON)
  get_target_property(type ${target} TYPE)
  if(type STREQUAL SHARED_LIBRARY)
    kiln_share_search_path(${target})
  endif()
  install(TARGETS ${target} DESTINATION ${destination})
endfunction()

# What find_package(kiln) reads, and the headers that it points to.
function(kiln_add_cmake_package)
  include(CMakePackageConfigHelpers)
  set(folder ${PROJECT_BINARY_DIR}/lib/cmake/kiln)
  # A plugin that asks for a version gets that minor version. As it loads, its handshake has the last word.
  write_basic_package_version_file(${folder}/kilnConfigVersion.cmake COMPATIBILITY SameMinorVersion)
  install(FILES ${folder}/kilnConfigVersion.cmake DESTINATION lib/cmake/kiln)
  kiln_copy_files(kiln_package ${PROJECT_SOURCE_DIR}/cmake ${folder} kilnConfig.cmake KilnPlugin.cmake)
  kiln_copy_files(kiln_headers ${PROJECT_SOURCE_DIR}/engine/include ${PROJECT_BINARY_DIR}/include *.hpp *.cuh)
  add_dependencies(kiln kiln_package kiln_headers)

  # Whoever installs a wheel may have no fmt, which the SDK's headers include.
  get_target_property(fmt_folders fmt::fmt INTERFACE_INCLUDE_DIRECTORIES)
  list(GET fmt_folders 0 fmt_folder)
  install(DIRECTORY ${fmt_folder}/fmt DESTINATION include/kiln-fmt COMPONENT wheel EXCLUDE_FROM_ALL)
endfunction()

# `cpack` makes a Debian package for the system that built it.
function(kiln_add_debian_package)
  set(CPACK_GENERATOR DEB)
  set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} ${PROJECT_NAME} kiln /)
  set(CPACK_PACKAGE_CONTACT "The Kiln developers")
  set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "engine that runs YAML pipelines of GPU operations")
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION [[
Kiln compiles, caches and tunes CUDA kernels at run time, and runs them on the
CPU where there is no GPU. Its plugins do image processing, tomography,
tractography, travel times and population genetics.]])
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # The CPU back end compiles kernels at run time.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "g++ | clang")
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS hdf5-filter-plugin)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, libfmt-dev, openmpi-bin")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
  set(CPACK_VERBATIM_VARIABLES ON)
  include(CPack)
  install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/kiln RENAME copyright)
endfunction()
