add_test(NAME Install.WorksFromAnotherFolder COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/install_test" "${PROJECT_BINARY_DIR}")
set_tests_properties(Install.WorksFromAnotherFolder PROPERTIES
  TIMEOUT 300 ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER};CXXFLAGS=${CMAKE_CXX_FLAGS};CMAKE_GENERATOR=${CMAKE_GENERATOR}")

# The test builds the example against the installed copy. This target tells clang-tidy and editors how to read it.
add_executable(balance EXCLUDE_FROM_ALL "${PROJECT_SOURCE_DIR}/examples/embedding/balance.cpp")
target_link_libraries(balance PRIVATE Saltus::saltus)
