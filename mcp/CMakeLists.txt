find_package(Boost 1.81 REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(PostgreSQL REQUIRED)
find_package(Qt6Keychain REQUIRED)
find_package(SQLite3 3.40 REQUIRED)
find_path(VALIJSON_INCLUDE_DIR valijson/validator.hpp REQUIRED)
pkg_check_modules(MariaDB REQUIRED IMPORTED_TARGET libmariadb)
pkg_check_modules(Odbc REQUIRED IMPORTED_TARGET odbc)

add_library(countersign_mcp STATIC)
countersign_sources(countersign_mcp .)
qt_add_resources(countersign_mcp demo PREFIX / BASE ../resources FILES ../resources/demo_shop.sql)
target_include_directories(countersign_mcp PUBLIC ${PROJECT_SOURCE_DIR})
target_include_directories(countersign_mcp SYSTEM PRIVATE ${VALIJSON_INCLUDE_DIR})
target_compile_definitions(countersign_mcp PRIVATE VALIJSON_USE_EXCEPTIONS COUNTERSIGN_VERSION="${PROJECT_VERSION}")
target_precompile_headers(countersign_mcp PRIVATE ${COUNTERSIGN_COMMON_HEADERS})
target_link_libraries(countersign_mcp
    PUBLIC Qt6::Core fmt::fmt nlohmann_json::nlohmann_json tl::expected
    PRIVATE Boost::headers OpenSSL::SSL PkgConfig::MariaDB PkgConfig::Odbc PostgreSQL::PostgreSQL
            Qt6::DBus Qt6::Network qt6keychain SQLite::SQLite3)
