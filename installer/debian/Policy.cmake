# CPack runs this on the staged files, to add what Debian's policy asks of every package.
function(compress file)
    execute_process(COMMAND gzip --best --no-name ${file} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

string(TIMESTAMP date "%a, %d %b %Y %H:%M:%S +0000" UTC)
foreach(component IN LISTS CPACK_COMPONENTS_ALL)
    string(TOUPPER ${component} key)
    set(root ${CPACK_TEMPORARY_DIRECTORY}/${component})
    set(doc ${root}/usr/share/doc/${CPACK_DEBIAN_${key}_PACKAGE_NAME})

    configure_file(${CMAKE_CURRENT_LIST_DIR}/../../LICENSE ${doc}/copyright COPYONLY NO_SOURCE_PERMISSIONS)
    configure_file(${CMAKE_CURRENT_LIST_DIR}/changelog.in ${doc}/changelog @ONLY NO_SOURCE_PERMISSIONS)
    file(GLOB pages ${root}/usr/share/man/man1/*.1)
    foreach(file IN LISTS pages ITEMS ${doc}/changelog)
        compress(${file})
    endforeach()
endforeach()
