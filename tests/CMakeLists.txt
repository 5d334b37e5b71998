pkg_check_modules(CMOCKA IMPORTED_TARGET cmocka)
if(NOT CMOCKA_FOUND)
  message(WARNING "The tests are left out: they need cmocka (libcmocka-dev).")
  return()
endif()

set(folders SOURCE_DIR="${PROJECT_SOURCE_DIR}" BINARY_DIR="${PROJECT_BINARY_DIR}")

# Each FOLDER/test_NAME.c is a cmocka program, and the CTest test FOLDER.NAME.
file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.c)
foreach(suite ${suites})
  string(REGEX REPLACE "(.*)/test_(.*)\\.c" "\\1.\\2" name ${suite})
  add_executable(test.${name} ${suite})
  target_link_libraries(test.${name} PRIVATE core PkgConfig::CMOCKA)
  target_compile_definitions(test.${name} PRIVATE ${folders})
  if(name MATCHES "^(cli|tool)")
    add_dependencies(test.${name} tilesim)
  endif()
  add_test(NAME ${name} COMMAND test.${name})
endforeach()

add_executable(test.laws laws/main.c laws/subjects.c laws/trials.c)
target_link_libraries(test.laws PRIVATE core PkgConfig::CMOCKA)
target_compile_definitions(test.laws PRIVATE ${folders})
add_test(NAME laws COMMAND test.laws)
# Long suites over code that others run too. CI leaves them out of its sanitized run, to stay within its time.
set_tests_properties(laws cli.energy cli.range cli.tune models.dsp_space models.gpu_accuracy models.gpu_splits
                     studies.verify_variants tuner.published tuner.tuner PROPERTIES LABELS slow)
# The longest tests start first.
set_tests_properties(laws tuner.tuner models.gpu_attention PROPERTIES COST 100)

set(fuzz_targets fuzz/targets.c ${PROJECT_SOURCE_DIR}/tool/cli/flags.c)
target_sources(test.fuzz.cases PRIVATE ${fuzz_targets})
if(TILESIM_FUZZ)
  add_executable(fuzzer fuzz/fuzzer.c ${fuzz_targets})
  target_link_libraries(fuzzer PRIVATE core)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()

# A sanitized library cannot be linked into a plain program, and the manual's commands add no coverage there.
if(NOT TILESIM_SANITIZE)
  add_test(NAME docs COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/docs.sh $<TARGET_FILE:tilesim>)
  add_test(NAME install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install.sh ${PROJECT_BINARY_DIR} ${CMAKE_C_COMPILER})
  set_tests_properties(install PROPERTIES ENVIRONMENT "CMAKE_GENERATOR=${CMAKE_GENERATOR}")

  foreach(release 1.0 1.1)
    add_executable(test.tool.released.${release} released/${release}/program.c)
    target_include_directories(test.tool.released.${release} BEFORE PRIVATE released/${release})
    target_link_libraries(test.tool.released.${release} PRIVATE tilesim_shared)
  endforeach()
  add_test(NAME tool.released.1.0 COMMAND test.tool.released.1.0)
  add_test(NAME tool.released.1.1 COMMAND test.tool.released.1.1 ${CMAKE_CURRENT_SOURCE_DIR}/released/1.1/flags.txt)

  add_executable(test.evidence evidence/main.c evidence/census.c)
  target_link_libraries(test.evidence PRIVATE core PkgConfig::CMOCKA)
  target_compile_definitions(test.evidence PRIVATE ${folders})
  add_test(NAME evidence COMMAND test.evidence)

  add_executable(benchmark benchmark/main.c benchmark/library.c benchmark/measure.c benchmark/release.c)
  target_link_libraries(benchmark PRIVATE core PkgConfig::CMOCKA)
  target_compile_definitions(benchmark PRIVATE ${folders})
  add_dependencies(benchmark tilesim)
endif()
