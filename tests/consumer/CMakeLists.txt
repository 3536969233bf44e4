# A user's project. It takes ldfcore from an installation, or from LDFCORE_SOURCE if that is set.
cmake_minimum_required(VERSION 3.24)
project(consumer LANGUAGES CXX)

if(LDFCORE_SOURCE)
  add_subdirectory(${LDFCORE_SOURCE} ldfcore)
else()
  find_package(ldfcore 0.1 REQUIRED)
endif()
find_package(Eigen3 REQUIRED)

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE ldfcore::ldfcore Eigen3::Eigen)
target_compile_options(consumer PRIVATE -march=native)

foreach(example train serve)
  add_executable(${example} ../../examples/cpp/${example}.cpp)
  target_link_libraries(${example} PRIVATE ldfcore::ldfcore)
endforeach()

add_executable(native_bench ../../bench/native.cpp)
target_link_libraries(native_bench PRIVATE ldfcore::ldfcore)

enable_testing()
add_test(NAME consumer COMMAND consumer)
