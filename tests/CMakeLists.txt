find_package(Qt6 REQUIRED COMPONENTS Test)
find_package(PkgConfig REQUIRED)
find_package(PostgreSQL REQUIRED)
find_package(SQLite3 REQUIRED)
pkg_check_modules(MariaDB REQUIRED IMPORTED_TARGET libmariadb)

add_executable(bare-loop bench/bare_loop.cpp)
target_link_libraries(bare-loop PRIVATE countersign_mcp PkgConfig::MariaDB PostgreSQL::PostgreSQL)
set_target_properties(bare-loop PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# Tests compile in a third of the time without optimisation.
add_compile_options(-O0)

add_library(countersign_test_support STATIC)
countersign_sources(countersign_test_support support)
target_link_libraries(countersign_test_support
    PUBLIC countersign_mcp Qt6::DBus Qt6::Network Qt6::Test
    PRIVATE PkgConfig::MariaDB PostgreSQL::PostgreSQL SQLite::SQLite3)
# Relative to the executables, so that what is compiled does not depend on where the checkout is.
file(RELATIVE_PATH tests_dir ${CMAKE_CURRENT_BINARY_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(countersign_test_support PUBLIC TESTS_DIR="${tests_dir}")
target_precompile_headers(countersign_test_support PRIVATE ${COUNTERSIGN_COMMON_HEADERS} <QTest>)

# One executable for the tests in some folders; CTest runs each NAME_test.cpp in a process of its own.
function(countersign_tests target folders)
    add_executable(${target})
    countersign_sources(${target} ${folders})
    target_link_libraries(${target} PRIVATE countersign_test_support ${ARGN})
    set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    get_target_property(files ${target} SOURCES)
    list(FILTER files INCLUDE REGEX _test.cpp$)
    foreach(file IN LISTS files)
        cmake_path(GET file STEM name)
        add_test(NAME ${name} COMMAND ${target} ${name})
        set_tests_properties(${name} PROPERTIES LABELS ${target} TIMEOUT 600 ENVIRONMENT QTEST_DISABLE_STACK_DUMP=1)
    endforeach()
endfunction()

countersign_tests(mcp-tests "mcp;fuzz/targets;fuzz/replay")
target_precompile_headers(mcp-tests REUSE_FROM countersign_test_support)

# These two libraries are compiled in every build, so that the lint covers them.
add_library(fuzzer_entry OBJECT fuzz/libfuzzer.cpp)
target_link_libraries(fuzzer_entry PUBLIC countersign_test_support)
target_precompile_headers(fuzzer_entry REUSE_FROM countersign_test_support)
if(COUNTERSIGN_SANITIZER STREQUAL fuzzer)
    add_executable(fuzzer)
    countersign_sources(fuzzer fuzz/targets)
    target_link_libraries(fuzzer PRIVATE fuzzer_entry -fsanitize=fuzzer)
    set_target_properties(fuzzer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endif()

add_library(sanitizer_clone OBJECT sanitizers/clone.cpp)
if(COUNTERSIGN_SANITIZER STREQUAL thread)
    target_link_libraries(mcp-tests PRIVATE sanitizer_clone)
endif()

add_library(probe MODULE plugins/probe.cpp)
target_link_libraries(probe PRIVATE Countersign::sdk)
set_target_properties(probe PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/plugins)

countersign_tests(desktop-tests "extensions;ui;end_to_end" countersign_ui)
target_precompile_headers(desktop-tests PRIVATE ${COUNTERSIGN_COMMON_HEADERS} <QTest> <QApplication>)
add_dependencies(desktop-tests programs probe)
