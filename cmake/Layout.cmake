# The programs find the SDK library, the Python runtime and the bundled extensions in
# ../lib/countersign, both in the build tree and once installed. So any prefix works, and may move.
set(COUNTERSIGN_BUNDLED_BUILD_DIR ${PROJECT_BINARY_DIR}/lib/countersign)
cmake_path(SET COUNTERSIGN_BUNDLED_INSTALL_DIR NORMALIZE ${CMAKE_INSTALL_BINDIR}/../lib/countersign)
# Keeps the way to a Qt that is not the system's.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
# Whatever the umask of whoever installs.
set(CMAKE_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

# Makes targets load the SDK library from a folder relative to themselves. They are linked that way
# from the start: a path that CMake is to rewrite gets padded with entries that mean "the current folder".
function(countersign_find_sdk_in folder)
    set_target_properties(${ARGN} PROPERTIES INSTALL_RPATH $ORIGIN/${folder} BUILD_WITH_INSTALL_RPATH ON)
endfunction()
