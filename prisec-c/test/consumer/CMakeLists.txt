# A user's project, in C++, which finds the installed package.
cmake_minimum_required(VERSION 3.16)
project(consumer LANGUAGES CXX)
find_package(prisec 0.1 REQUIRED)
add_executable(consumer consumer.cpp)
target_compile_options(consumer PRIVATE -Werror -Wall -Wextra -Wpedantic)
target_link_libraries(consumer PRIVATE prisec::prisec)
