find_path(DOCTEST_INCLUDE doctest/doctest.h REQUIRED)
add_executable(ldfcore_tests main.cpp test_svm.cpp test_linear.cpp test_inputs.cpp test_hard_cases.cpp
  test_files.cpp)
target_include_directories(ldfcore_tests SYSTEM PRIVATE ${DOCTEST_INCLUDE})
target_link_libraries(ldfcore_tests PRIVATE ldfcore Threads::Threads)
target_compile_definitions(ldfcore_tests PRIVATE MODELS="${PROJECT_SOURCE_DIR}/tests/models")

# A cap above what the processor has runs its best instruction set again.
foreach(isa baseline avx2 avx512)
  add_test(NAME cpp_${isa} COMMAND ldfcore_tests)
  set_tests_properties(cpp_${isa} PROPERTIES ENVIRONMENT LDFCORE_ISA=${isa})
endforeach()
