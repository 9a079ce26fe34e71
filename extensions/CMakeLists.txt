find_package(yaml-cpp 0.7 REQUIRED)
include(../cmake/CountersignExtension.cmake)

# All that a plugin links and sees.
add_library(countersign_sdk SHARED)
add_library(Countersign::sdk ALIAS countersign_sdk)
countersign_sources(countersign_sdk api)
set_target_properties(countersign_sdk PROPERTIES OUTPUT_NAME countersign-sdk EXPORT_NAME sdk SOVERSION 1
    LIBRARY_OUTPUT_DIRECTORY ${COUNTERSIGN_BUNDLED_BUILD_DIR})
target_compile_features(countersign_sdk PUBLIC cxx_std_20)
target_include_directories(countersign_sdk PUBLIC
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/api> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(countersign_sdk PUBLIC Qt6::Core nlohmann_json::nlohmann_json)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Countersign)
install(TARGETS countersign_sdk EXPORT CountersignTargets
    LIBRARY DESTINATION ${COUNTERSIGN_BUNDLED_INSTALL_DIR} COMPONENT server NAMELINK_SKIP)
install(DIRECTORY api/countersign TYPE INCLUDE COMPONENT sdk)
install(EXPORT CountersignTargets NAMESPACE Countersign:: DESTINATION ${package_folder} COMPONENT sdk)
install(FILES ../cmake/CountersignConfig.cmake ../cmake/CountersignExtension.cmake
    DESTINATION ${package_folder} COMPONENT sdk)

add_library(countersign_extensions STATIC)
countersign_sources(countersign_extensions host python yaml)
file(GLOB templates CONFIGURE_DEPENDS templates/*)
qt_add_resources(countersign_extensions templates PREFIX / BASE . FILES ${templates})
target_link_libraries(countersign_extensions PUBLIC countersign_mcp Countersign::sdk PRIVATE yaml-cpp)
target_precompile_headers(countersign_extensions PRIVATE ${COUNTERSIGN_COMMON_HEADERS})

# Copies a file to where the programs look for it, in the build tree and once installed.
function(countersign_bundle source path)
    configure_file(${source} ${COUNTERSIGN_BUNDLED_BUILD_DIR}/${path} COPYONLY)
    cmake_path(GET path PARENT_PATH folder)
    install(FILES ${source} DESTINATION ${COUNTERSIGN_BUNDLED_INSTALL_DIR}/${folder} COMPONENT server)
endfunction()

file(GLOB_RECURSE runtime CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/python/runtime python/runtime/*.py)
foreach(file IN LISTS runtime)
    countersign_bundle(python/runtime/${file} python/${file})
endforeach()
countersign_bundle(examples/orders.py extensions/orders.py)
countersign_bundle(examples/reports.yaml extensions/reports.yaml)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${COUNTERSIGN_BUNDLED_BUILD_DIR}/extensions)
add_subdirectory(examples/restock)
countersign_add_extension(health examples/health/health.cpp)
countersign_find_sdk_in(.. health restock)
install(TARGETS health restock DESTINATION ${COUNTERSIGN_BUNDLED_INSTALL_DIR}/extensions COMPONENT server)
install(DIRECTORY examples/restock DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/countersign-sdk/examples COMPONENT sdk)
