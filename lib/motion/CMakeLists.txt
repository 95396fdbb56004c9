kadr_add_module(motion
  DEPENDS path
  SOURCES
    animation.cpp
    constraint_solver.cpp
    constraints/bone_tree.cpp
    constraints/ik.cpp
    constraints/path.cpp
    constraints/transform.cpp
    easing.cpp
    morph.cpp
    pivot_schedule.cpp
    playlist.cpp
    point_poses.cpp
    pose.cpp
    root_motion.cpp
    skeleton.cpp
    skinning.cpp)
