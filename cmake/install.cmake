include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/ldfcore)
install(TARGETS ldfcore EXPORT ldfcore-targets)
install(DIRECTORY cpp/include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT ldfcore-targets NAMESPACE ldfcore:: DESTINATION ${package_dir})
write_basic_package_version_file(ldfcore-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/ldfcore-config.cmake ${PROJECT_BINARY_DIR}/ldfcore-config-version.cmake
  DESTINATION ${package_dir})
