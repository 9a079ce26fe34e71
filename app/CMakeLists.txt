add_library(countersign_app_common STATIC command_line.cpp termination_posix.cpp desktop_launch.cpp)
target_link_libraries(countersign_app_common PUBLIC countersign_extensions)
target_compile_definitions(countersign_app_common PRIVATE COUNTERSIGN_VERSION="${PROJECT_VERSION}")

add_executable(countersign desktop_main.cpp)
target_link_libraries(countersign PRIVATE countersign_app_common countersign_ui)

add_executable(countersign-mcp mcp_main.cpp bridge_command.cpp serve_command.cpp server_log.cpp
    audit_command.cpp)
target_link_libraries(countersign-mcp PRIVATE countersign_app_common)

add_custom_target(programs DEPENDS countersign countersign-mcp health restock)

countersign_find_sdk_in(../lib/countersign countersign countersign-mcp)
install(TARGETS countersign COMPONENT desktop)
install(TARGETS countersign-mcp COMPONENT server)
