cmake_minimum_required(VERSION 3.13)
project(toy C)

find_package(sizevars 0.1 REQUIRED)
add_executable(compiler compiler.c)
target_link_libraries(compiler PRIVATE sizevars::sizevars)

add_custom_command(OUTPUT kernel.c COMMAND compiler > kernel.c DEPENDS compiler)
add_executable(run run.c kernel.c)
