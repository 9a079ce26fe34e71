# Builds NAME.so, to be put in a Countersign home's extensions folder.
function(countersign_add_extension name)
    add_library(${name} MODULE ${ARGN})
    target_link_libraries(${name} PRIVATE Countersign::sdk)
    set_target_properties(${name} PROPERTIES PREFIX "" AUTOMOC ON)
endfunction()
