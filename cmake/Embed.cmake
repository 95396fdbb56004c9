# kadr_embed(TARGET NAMESPACE FUNCTION PATH [GLOB...]) compiles a file, or the files under a directory (all, or those
# that match), into TARGET. `std::span<const EmbeddedFile> kadr::NAMESPACE::FUNCTION()`, which the caller declares,
# returns them sorted by name.
function(kadr_embed target namespace function directory)
  cmake_path(ABSOLUTE_PATH directory NORMALIZE)
  if(ARGN)
    list(TRANSFORM ARGN PREPEND ${directory}/ OUTPUT_VARIABLE globs)
    file(GLOB files CONFIGURE_DEPENDS ${globs})
  elseif(IS_DIRECTORY ${directory})
    file(GLOB_RECURSE files CONFIGURE_DEPENDS ${directory}/*)
  else()
    set(files ${directory})
    cmake_path(GET files PARENT_PATH directory)
  endif()
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  add_custom_command(
    OUTPUT ${source}
    COMMAND ${CMAKE_COMMAND} "-Dnamespace=${namespace}" "-Dfunction=${function}" "-Ddirectory=${directory}"
            "-Dfiles=${files}" "-Dsource=${source}" -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${files} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    VERBATIM)
  target_sources(${target} PRIVATE ${source})
  # Excluded from the unity build, so that the other sources can be linted before it is generated.
  set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

# Run as a script by the command above, this file writes the source.
if(CMAKE_SCRIPT_MODE_FILE)
  foreach(file IN LISTS files)
    file(RELATIVE_PATH name ${directory} ${file})
    file(SIZE ${file} size)
    file(READ ${file} digits HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${digits}")
    string(APPEND entries "      {\"${name}\", {\"${escaped}\", ${size}}},\n")
  endforeach()
  file(WRITE ${source} "#include \"core/embedded_file.h\"

namespace kadr::${namespace} {

std::span<const EmbeddedFile> ${function}() {
  static constexpr EmbeddedFile kFiles[] = {
${entries}  };
  return kFiles;
}

}  // namespace kadr::${namespace}
")
endif()
