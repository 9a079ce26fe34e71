# Builds by itself too: cmake -B build -DCMAKE_PREFIX_PATH=WHERE_THE_SDK_IS_INSTALLED
cmake_minimum_required(VERSION 3.25)
project(Restock LANGUAGES CXX)

if(NOT TARGET Countersign::sdk)
    find_package(Countersign REQUIRED)
endif()
countersign_add_extension(restock restock.cpp)
