include(CMakeFindDependencyMacro)
find_dependency(asmjit)
find_dependency(fmt)
include("${CMAKE_CURRENT_LIST_DIR}/SaltusTargets.cmake")
