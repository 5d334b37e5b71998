pkg_check_modules(CMOCKA IMPORTED_TARGET cmocka)
if(NOT CMOCKA_FOUND)
  message(WARNING "The tests are left out: they need cmocka (libcmocka-dev).")
  return()
endif()

# Each FOLDER/test_NAME.c is a cmocka program, and the CTest test FOLDER.NAME.
file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.c)
foreach(suite ${suites})
  string(REGEX REPLACE "(.*)/test_(.*)\\.c" "\\1.\\2" name ${suite})
  add_executable(test.${name} ${suite})
  target_link_libraries(test.${name} PRIVATE core PkgConfig::CMOCKA)
  target_compile_definitions(test.${name} PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                  BINARY_DIR="${PROJECT_BINARY_DIR}")
  if(name MATCHES "^cli")
    add_dependencies(test.${name} tilesim)
  endif()
  add_test(NAME ${name} COMMAND test.${name})
endforeach()
