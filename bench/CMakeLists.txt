# What bench/run measures Saltus against. They are built on request, for this very processor.
foreach(program baseline shapes digits)
  add_executable(${program} EXCLUDE_FROM_ALL ${program}.cpp)
  target_link_libraries(${program} PRIVATE Boost::headers Eigen3::Eigen)
  target_compile_options(${program} PRIVATE -O3 -march=native -fmath-errno -ftrapping-math)
endforeach()
