# Builds two of the examples against an installed Femur, and tests them under `femur check`:
#   cmake -S examples/cmake -B out -DCMAKE_C_COMPILER=clang-19 -DCMAKE_PREFIX_PATH=PREFIX
#   cmake --build out && ctest --test-dir out
cmake_minimum_required(VERSION 3.20)
project(femur_examples C)
enable_testing()

find_package(femur 0.1 REQUIRED)
set(GPU gfx90a CACHE STRING "The architecture to build for")
set(OPENMP_FLAGS -fopenmp CACHE STRING "Clang's options for OpenMP")

# The host program needs only a C compiler. AMD's compiler builds its kernels.
find_program(HIPCC hipcc REQUIRED)
set(kernels "${CMAKE_CURRENT_SOURCE_DIR}/../module_kernels.hip")
add_custom_command(OUTPUT module.co DEPENDS "${kernels}" VERBATIM
	COMMAND "${HIPCC}" --offload-arch=${GPU} -O2 -g --genco -o module.co "${kernels}")
add_executable(module ../module.c module.co)
target_link_libraries(module PRIVATE femur::hip)
add_test(NAME module COMMAND femur::femur check --soft=${GPU} $<TARGET_FILE:module> module.co)

if(CMAKE_C_COMPILER_ID STREQUAL Clang)
	separate_arguments(offload UNIX_COMMAND "${OPENMP_FLAGS} -O2 --offload-arch=${GPU}")
	add_executable(solver ../solver.c)
	target_compile_options(solver PRIVATE ${offload})
	target_link_options(solver PRIVATE ${offload})
	target_link_libraries(solver PRIVATE femur::omp m)
	add_test(NAME solver COMMAND femur::femur check --soft=${GPU} $<TARGET_FILE:solver>)
	set_tests_properties(solver PROPERTIES ENVIRONMENT OMP_TARGET_OFFLOAD=mandatory)
endif()
