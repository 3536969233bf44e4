cmake_minimum_required(VERSION 3.24)
project(ldfcore VERSION 0.1.0 LANGUAGES CXX)

option(LDFCORE_BUILD_TESTS "Build the C++ tests (needs doctest)" OFF)
option(LDFCORE_BUILD_PYTHON "Build the Python extension (needs pybind11)" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

if(LDFCORE_BUILD_PYTHON)
  set(CMAKE_CXX_VISIBILITY_PRESET hidden)
  find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
endif()

include(GNUInstallDirs)
include(cmake/eigen.cmake)
find_package(Threads REQUIRED)

# Eigen's namespace is renamed, so that the linker never merges our Eigen with a user's, nor the
# copies of two instruction sets.
function(ldfcore_configure target eigen_namespace)
  target_compile_features(${target} PUBLIC cxx_std_17)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/cpp/src)
  target_include_directories(${target} SYSTEM PRIVATE ${LDFCORE_EIGEN_INCLUDE})
  target_compile_definitions(${target} PRIVATE Eigen=${eigen_namespace} EIGEN_DONT_PARALLELIZE)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  if(NOT MSVC)
    target_compile_options(${target} PRIVATE -Wall -Wextra -fno-math-errno -fno-trapping-math
      # Hot scans combine conditions with & and | to avoid branches.
      $<$<CXX_COMPILER_ID:Clang,AppleClang>:-Wno-bitwise-instead-of-logical>)
  endif()
endfunction()

file(GLOB sources CONFIGURE_DEPENDS cpp/src/*/*.cpp)
list(FILTER sources EXCLUDE REGEX "compute/table.cpp$")
add_library(ldfcore ${sources})
add_library(ldfcore::ldfcore ALIAS ldfcore)
ldfcore_configure(ldfcore ldfcore_eigen)
target_include_directories(ldfcore PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/cpp/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(ldfcore PRIVATE Threads::Threads)
set_source_files_properties(cpp/src/compute/dispatch.cpp PROPERTIES COMPILE_DEFINITIONS
  "LDFCORE_VERSION=\"${PROJECT_VERSION}\";LDFCORE_COMPILER=\"${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}\"")
set_target_properties(ldfcore PROPERTIES
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  WINDOWS_EXPORT_ALL_SYMBOLS ON)
include(cmake/instruction_sets.cmake)

if(LDFCORE_BUILD_PYTHON)
  find_package(pybind11 CONFIG REQUIRED)
  file(GLOB bindings CONFIGURE_DEPENDS cpp/bindings/*.cpp)
  pybind11_add_module(_native NO_EXTRAS OPT_SIZE ${bindings})
  target_link_libraries(_native PRIVATE ldfcore)
  set_target_properties(_native PROPERTIES UNITY_BUILD ON)
  install(TARGETS _native DESTINATION ldfcore)
else()
  include(cmake/install.cmake)
endif()

if(LDFCORE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests/cpp)
endif()
