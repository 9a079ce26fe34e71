# One Debian package for each install component, in build/packages.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_CONTACT "The Countersign contributors <contributors@countersign.invalid>")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS ${CMAKE_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS})
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/Policy.cmake)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_SOURCE countersign)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
# This finds the libraries that are linked. What is loaded or started at run time is named below.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${COUNTERSIGN_BUNDLED_BUILD_DIR})
set(same_server "countersign-server (= ${PROJECT_VERSION})")

set(CPACK_DEBIAN_SERVER_PACKAGE_NAME countersign-server)
set(CPACK_DEBIAN_SERVER_PACKAGE_DEPENDS "passwd")
set(CPACK_DEBIAN_SERVER_PACKAGE_RECOMMENDS "ca-certificates, openssh-client, python3 (>= 3.11)")
set(CPACK_DEBIAN_SERVER_PACKAGE_CONTROL_EXTRA
    ${CMAKE_CURRENT_LIST_DIR}/postinst ${CMAKE_CURRENT_LIST_DIR}/prerm ${CMAKE_CURRENT_LIST_DIR}/postrm)
set(CPACK_DEBIAN_SERVER_DESCRIPTION "MCP server that lets AI agents use SQL databases safely
Agents read freely, and every write waits for a person's approval. It works
with SQLite, PostgreSQL, MySQL, MariaDB and ODBC sources.

This package has the standalone server, which needs no display, a systemd unit
for it that is not enabled, the stdio bridge to the app, and the manual.")

set(CPACK_DEBIAN_DESKTOP_PACKAGE_NAME countersign)
set(CPACK_DEBIAN_DESKTOP_PACKAGE_DEPENDS "${same_server}, hicolor-icon-theme, libsecret-1-0, qt6-qpa-plugins")
set(CPACK_DEBIAN_DESKTOP_PACKAGE_RECOMMENDS
    "fonts-inter, gnome-keyring | kwalletmanager | keepassxc, xdg-utils")
set(CPACK_DEBIAN_DESKTOP_DESCRIPTION "desktop app for approving what AI agents write to SQL databases
Agents connect to its MCP server and read freely. Every write waits in a dialog
that shows the rows it will change. Passwords stay in the system keychain.")

set(CPACK_DEBIAN_SDK_PACKAGE_NAME countersign-sdk)
set(CPACK_DEBIAN_SDK_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_SDK_PACKAGE_DEPENDS "${same_server}, nlohmann-json3-dev (>= 3.11), qt6-base-dev (>= 6.4)")
set(CPACK_DEBIAN_SDK_PACKAGE_RECOMMENDS "cmake (>= 3.25), g++, make | ninja-build")
set(CPACK_DEBIAN_SDK_DESCRIPTION "headers and CMake files for Countersign extensions in C++
Countersign lets AI agents use SQL databases safely, and extensions give them
further tools. Extensions in Python or YAML do not need this package.")

include(CPack)
