cmake_minimum_required(VERSION 3.16)
project(prisec VERSION 0.1.0 LANGUAGES C)

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(PRISEC_NAME_BYTES "" CACHE STRING "Room in each key for its scope and writer; empty for the default")
option(PRISEC_AES_ENGINE "Run AES on the chip's engine, through three functions of the firmware" OFF)

file(GLOB sources CONFIGURE_DEPENDS src/*/*.c)
add_library(prisec STATIC ${sources})
add_library(prisec::prisec ALIAS prisec)
target_compile_features(prisec PUBLIC c_std_99)
target_include_directories(prisec PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/src>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
if(PRISEC_NAME_BYTES)
  target_compile_definitions(prisec PUBLIC PRISEC_NAME_BYTES=${PRISEC_NAME_BYTES})
endif()
if(PRISEC_AES_ENGINE)
  target_compile_definitions(prisec PUBLIC PRISEC_AES_ENGINE)
endif()

# With these, linking with --gc-sections leaves out the suites that the firmware does not name.
if(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang")
  target_compile_options(prisec PRIVATE -ffunction-sections -fdata-sections)
endif()

# The C compiler assembles these, so they get its -mmcu.
execute_process(COMMAND ${CMAKE_C_COMPILER} -dumpmachine OUTPUT_VARIABLE machine ERROR_QUIET)
if(machine MATCHES "^avr")
  file(GLOB assembly CONFIGURE_DEPENDS src/*/*.S)
  set_source_files_properties(${assembly} PROPERTIES LANGUAGE C COMPILE_OPTIONS "-x;assembler-with-cpp")
  target_sources(prisec PRIVATE ${assembly})
endif()

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/prisec)
write_basic_package_version_file(prisec-config-version.cmake COMPATIBILITY SameMajorVersion)
install(TARGETS prisec EXPORT prisec)
install(FILES src/prisec.h TYPE INCLUDE)
install(EXPORT prisec NAMESPACE prisec:: FILE prisec-config.cmake DESTINATION ${package})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/prisec-config-version.cmake DESTINATION ${package})
