kadr_add_module(automesh
  DEPENDS scene
  SOURCES
    bone_partition.cpp
    bone_weights.cpp
    occupancy_grid.cpp
    silhouette_mesh.cpp)
