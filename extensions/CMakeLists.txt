find_package(yaml-cpp 0.7 REQUIRED)
include(../cmake/CountersignExtension.cmake)

# All that a plugin links and sees.
add_library(countersign_sdk SHARED)
add_library(Countersign::sdk ALIAS countersign_sdk)
countersign_sources(countersign_sdk api)
set_target_properties(countersign_sdk PROPERTIES OUTPUT_NAME countersign-sdk EXPORT_NAME sdk SOVERSION 1)
target_compile_features(countersign_sdk PUBLIC cxx_std_20)
target_include_directories(countersign_sdk PUBLIC
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/api> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(countersign_sdk PUBLIC Qt6::Core nlohmann_json::nlohmann_json)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Countersign)
install(TARGETS countersign_sdk EXPORT CountersignTargets COMPONENT sdk)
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

# The programs look for these beside themselves.
set(bundled ${PROJECT_BINARY_DIR}/lib/countersign)
file(GLOB_RECURSE runtime CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/python/runtime python/runtime/*.py)
foreach(file IN LISTS runtime)
    configure_file(python/runtime/${file} ${bundled}/python/${file} COPYONLY)
endforeach()
configure_file(examples/orders.py ${bundled}/extensions/orders.py COPYONLY)
configure_file(examples/reports.yaml ${bundled}/extensions/reports.yaml COPYONLY)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${bundled}/extensions)
add_subdirectory(examples/restock)
countersign_add_extension(health examples/health/health.cpp)
