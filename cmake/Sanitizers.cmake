set(COUNTERSIGN_SANITIZER "" CACHE STRING "Instrument the build: address, thread or fuzzer")
if(NOT COUNTERSIGN_SANITIZER)
    return()
endif()

set(sanitizers_address address,undefined)
set(sanitizers_thread thread)
set(sanitizers_fuzzer address,undefined,fuzzer-no-link)
if(NOT DEFINED sanitizers_${COUNTERSIGN_SANITIZER})
    message(FATAL_ERROR "COUNTERSIGN_SANITIZER must be address, thread or fuzzer.")
endif()

# Compiling takes longer than the tests do, so only what is fuzzed is optimised.
set(CMAKE_BUILD_TYPE Debug)
set(CMAKE_CXX_FLAGS_DEBUG "-g1")
add_compile_options($<$<STREQUAL:${COUNTERSIGN_SANITIZER},fuzzer>:-O1> -fno-omit-frame-pointer
    -fsanitize=${sanitizers_${COUNTERSIGN_SANITIZER}} -fno-sanitize-recover=all)
add_link_options(-fsanitize=${sanitizers_${COUNTERSIGN_SANITIZER}})
add_compile_definitions(_GLIBCXX_ASSERTIONS)
