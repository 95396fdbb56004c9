# Install rules and Debian packaging.
include(GNUInstallDirs)

install(TARGETS kadr)
install(FILES README.md CHANGELOG.md TYPE DOC OPTIONAL)
install(FILES LICENSE TYPE DOC RENAME copyright)
# The font of preview labels is embedded in the executable, so its licence is installed too.
install(FILES /usr/share/doc/fonts-dejavu-core/copyright TYPE DOC RENAME copyright-dejavu OPTIONAL)
install(DIRECTORY docs TYPE DOC)
install(DIRECTORY schema DESTINATION ${CMAKE_INSTALL_DATADIR}/kadr)
install(PROGRAMS scripts/slurm/submit scripts/slurm/task DESTINATION ${CMAKE_INSTALL_DATADIR}/kadr/slurm)

# `kadr manual` generates the man page and completions, so they always match the executable.
function(kadr_install_manual format destination file_name)
  set(file ${PROJECT_BINARY_DIR}/manual/${file_name})
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/manual)
  install(CODE "execute_process(COMMAND [[$<TARGET_FILE:kadr>]] manual ${format} OUTPUT_FILE [[${file}]]
                                COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES ${file} DESTINATION ${destination})
endfunction()

if(NOT CMAKE_CROSSCOMPILING)
  kadr_install_manual(man ${CMAKE_INSTALL_MANDIR}/man1 kadr.1)
  kadr_install_manual(bash ${CMAKE_INSTALL_DATADIR}/bash-completion/completions kadr)
  kadr_install_manual(zsh ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions _kadr)
  kadr_install_manual(fish ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d kadr.fish)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The kadr project")
set(CPACK_PACKAGE_DESCRIPTION
    "Renders JSON scenes and Spine rigs to PNG frames, sprite sheets and video with\nno display or GPU, and checks frames against goldens.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
# dpkg-shlibdeps finds the linked libraries, but not those that io::SharedLibrary loads.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libharfbuzz0b (>= 4.0.0)")
# Programs and data that only some commands need.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ffmpeg, pocketsphinx-en-us")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS slurm-client)
include(CPack)
