kadr_add_module(batch
  OPTIMIZE 1
  DEPENDS output
  SOURCES
    batch.cpp
    watch.cpp)
