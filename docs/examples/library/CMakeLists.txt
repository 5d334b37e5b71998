cmake_minimum_required(VERSION 3.22)
project(climb C)

find_package(tilesim 1 REQUIRED)
add_executable(climb climb.c)
target_link_libraries(climb PRIVATE tilesim::tilesim) # or tilesim::static
