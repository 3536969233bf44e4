# Sets LDFCORE_EIGEN_INCLUDE. No version is asked of find_package, as asking for 3.4 rejects 5.x.
if(LDFCORE_BUILD_PYTHON)
  # The cmeel-eigen package keeps Eigen under a prefix of its own, somewhere on Python's path.
  execute_process(
    COMMAND ${Python_EXECUTABLE} -c "import sys; print(*(p + '/cmeel.prefix' for p in sys.path if p), sep=';', end='')"
    OUTPUT_VARIABLE eigen_hints)
endif()
find_package(Eigen3 CONFIG QUIET HINTS ${eigen_hints})

if(Eigen3_FOUND AND Eigen3_VERSION VERSION_GREATER_EQUAL 3.4)
  get_target_property(LDFCORE_EIGEN_INCLUDE Eigen3::Eigen INTERFACE_INCLUDE_DIRECTORIES)
else()
  include(FetchContent)
  FetchContent_Declare(ldfcore_eigen
    URL https://gitlab.com/libeigen/eigen/-/archive/3.4.0/eigen-3.4.0.tar.gz
    URL_HASH SHA256=8586084f71f9bde545ee7fa6d00288b264a2b7ac3607b974e54d13e7162c1c72
    SOURCE_SUBDIR headers-only)
  FetchContent_MakeAvailable(ldfcore_eigen)
  set(LDFCORE_EIGEN_INCLUDE ${ldfcore_eigen_SOURCE_DIR})
endif()
