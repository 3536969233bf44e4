# Compiles the hot loops once an instruction set; cpp/src/compute/dispatch.cpp picks one at run time.
function(ldfcore_add_instruction_set name)
  set(target ldfcore_${name})
  add_library(${target} OBJECT cpp/src/compute/table.cpp)
  ldfcore_configure(${target} ldfcore_eigen_${name})
  target_compile_definitions(${target} PRIVATE LDFCORE_ISA=${name} EIGEN_NO_DEBUG EIGEN_NO_IO)
  target_compile_options(${target} PRIVATE ${ARGN})
  # Optimised in every build type and never across objects: no inline function may be left as a
  # symbol that the linker could pick for another instruction set.
  if(NOT MSVC)
    target_compile_options(${target} PRIVATE -O3 -fno-lto -Wno-ignored-attributes
      $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized -Wno-uninitialized -fno-tree-loop-distribute-patterns>)
  endif()
  set_target_properties(${target} PROPERTIES
    INTERPROCEDURAL_OPTIMIZATION OFF CXX_VISIBILITY_PRESET hidden)
  target_sources(ldfcore PRIVATE $<TARGET_OBJECTS:${target}>)
endfunction()

ldfcore_add_instruction_set(baseline)

include(CheckCXXSourceCompiles)
check_cxx_source_compiles("
  #if !defined(__x86_64__) && !defined(_M_X64)
  #error
  #endif
  int main() {}" LDFCORE_X86)
if(LDFCORE_X86)
  set_property(SOURCE cpp/src/compute/dispatch.cpp APPEND PROPERTY COMPILE_DEFINITIONS LDFCORE_X86)
  if(MSVC)
    ldfcore_add_instruction_set(avx2 /arch:AVX2)
    ldfcore_add_instruction_set(avx512 /arch:AVX512)
  else()
    ldfcore_add_instruction_set(avx2 -mavx2 -mfma)
    ldfcore_add_instruction_set(avx512 -mavx2 -mfma -mavx512f -mavx512dq -mavx512vl -mavx512bw
      -mprefer-vector-width=512)
  endif()
endif()
