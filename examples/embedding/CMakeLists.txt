cmake_minimum_required(VERSION 3.25)
project(Balance LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
find_package(Saltus 1.0 REQUIRED)

add_executable(balance balance.cpp)
target_link_libraries(balance PRIVATE Saltus::saltus)
