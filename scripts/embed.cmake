# embed_files(TARGET SYMBOL GLOB...) compiles text files into TARGET as `const EmbeddedFile SYMBOL[]`.
# The build runs this same file as a script to write the C source.
if(NOT CMAKE_SCRIPT_MODE_FILE)
  function(embed_files target symbol)
    file(GLOB files CONFIGURE_DEPENDS ${ARGN})
    set(output ${PROJECT_BINARY_DIR}/${symbol}.c)
    add_custom_command(
      OUTPUT ${output}
      COMMAND ${CMAKE_COMMAND} -DSYMBOL=${symbol} "-DFILES=${files}" -DOUTPUT=${output}
              -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      DEPENDS ${files} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      COMMENT "Embedding ${ARGN}"
      VERBATIM)
    target_sources(${target} PRIVATE ${output})
  endfunction()
  return()
endif()

set(arrays "")
set(rows "")
foreach(file IN LISTS FILES)
  get_filename_component(name "${file}" NAME_WLE)
  string(MAKE_C_IDENTIFIER "file_${name}" array)
  file(READ "${file}" bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  string(APPEND arrays "static const unsigned char ${array}[] = {${bytes}0};\n")
  string(APPEND rows "    {\"${name}\", (const char *)${array}},\n")
endforeach()
file(WRITE "${OUTPUT}" "#include \"base/embedded.h\"\n${arrays}const EmbeddedFile ${SYMBOL}[] = {\n${rows}    {0, 0}};\n")
