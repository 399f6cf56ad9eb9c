find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET GLOBAL cpp-httplib)

add_library(saltus_studio STATIC access.cpp child.cpp gallery.cpp job.cpp server.cpp studio.cpp workspace.cpp)
target_link_libraries(saltus_studio PUBLIC saltus_base PkgConfig::httplib Threads::Threads fmt::fmt
                                           nlohmann_json::nlohmann_json)
