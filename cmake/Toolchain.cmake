set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_AUTOMOC ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
endif()

add_compile_definitions(JSON_USE_IMPLICIT_CONVERSIONS=0)

# Qt wants position-independent code, in which no exported function would otherwise be inlined.
add_compile_options(-fno-semantic-interposition)
# Designated initializers leave members out on purpose.
add_compile_options(-Wall -Wextra -Wpedantic -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    # GCC 12 reports both inside std::string and std::variant when it optimises.
    add_compile_options(-Wno-restrict -Wno-maybe-uninitialized)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    # It takes the sources of a unit for headers.
    add_compile_options(-Wno-subobject-linkage)
endif()
if(COUNTERSIGN_WARNINGS_AS_ERRORS)
    add_compile_options(-Werror)
endif()

find_program(CCACHE ccache)
if(CCACHE)
    # Without these ccache skips every file that uses a precompiled header.
    set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}
        CCACHE_DEPEND=1 CCACHE_SLOPPINESS=pch_defines,time_macros ${CCACHE})
endif()
find_program(MOLD mold)
if(MOLD)
    add_link_options(-fuse-ld=mold)
endif()

# Adds every source file in the given folders, and below them, to a target. Most of the compiler's
# time goes into headers, so the sources of one folder are compiled as one unit. CMake's own unity
# build would write absolute paths into the units, and then ccache serves no second checkout.
function(countersign_sources target)
    set(units)
    foreach(folder IN LISTS ARGN)
        file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.h)
        target_sources(${target} PRIVATE ${sources})
        list(FILTER sources INCLUDE REGEX "cpp$")
        set_source_files_properties(${sources} PROPERTIES HEADER_FILE_ONLY ON)
        foreach(source IN LISTS sources)
            file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR} ${source})
            cmake_path(GET path PARENT_PATH parent)
            string(MAKE_C_IDENTIFIER ${parent} unit)
            list(APPEND units ${unit})
            string(APPEND includes_${unit} "#include \"${path}\"\n")
        endforeach()
    endforeach()
    list(REMOVE_DUPLICATES units)
    foreach(unit IN LISTS units)
        set(file ${CMAKE_CURRENT_BINARY_DIR}/units/${unit}.cpp)
        file(CONFIGURE OUTPUT ${file} CONTENT "${includes_${unit}}" @ONLY)
        target_sources(${target} PRIVATE ${file})
    endforeach()
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
endfunction()

set(COUNTERSIGN_COMMON_HEADERS
    <chrono> <functional> <map> <memory> <mutex> <optional> <span> <stop_token> <string> <variant>
    <vector> <fmt/format.h> <nlohmann/json.hpp> <tl/expected.hpp> <QObject> <QString>)
