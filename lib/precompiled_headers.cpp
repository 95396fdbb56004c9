// CMake needs one source to build the precompiled headers with.
