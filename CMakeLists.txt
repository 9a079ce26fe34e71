cmake_minimum_required(VERSION 3.25)
project(Countersign VERSION 0.1.0 LANGUAGES CXX)

option(COUNTERSIGN_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)
include(CTest)
include(GNUInstallDirs)
include(cmake/Toolchain.cmake)

find_package(Qt6 6.4 REQUIRED COMPONENTS Core DBus Network Sql Svg Widgets)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(tl-expected REQUIRED)

add_subdirectory(mcp)
if(BUILD_TESTING)
    add_subdirectory(tests)
endif()
