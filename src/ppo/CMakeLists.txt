# Unoptimized or instrumented, Eigen is a hundred times slower.
set(CMAKE_CXX_FLAGS_DEBUG "-O2 -D_GLIBCXX_ASSERTIONS")
find_package(Eigen3 3.4 REQUIRED NO_MODULE)

clawgate_folder(ppo)
target_link_libraries(clawgate_ppo PRIVATE Eigen3::Eigen)
