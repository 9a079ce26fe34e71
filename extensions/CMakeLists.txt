# All that a plugin links and sees.
add_library(countersign_sdk SHARED)
add_library(Countersign::sdk ALIAS countersign_sdk)
countersign_sources(countersign_sdk api)
set_target_properties(countersign_sdk PROPERTIES OUTPUT_NAME countersign-sdk SOVERSION 1)
target_include_directories(countersign_sdk PUBLIC api)
target_link_libraries(countersign_sdk PUBLIC Qt6::Core nlohmann_json::nlohmann_json)

add_library(countersign_extensions STATIC)
countersign_sources(countersign_extensions host)
target_link_libraries(countersign_extensions PUBLIC countersign_mcp Countersign::sdk)
target_precompile_headers(countersign_extensions PRIVATE ${COUNTERSIGN_COMMON_HEADERS})

add_library(restock MODULE examples/restock/restock.cpp)
target_link_libraries(restock PRIVATE Countersign::sdk)
set_target_properties(restock PROPERTIES
    PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/countersign/extensions)
