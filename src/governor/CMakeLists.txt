clawgate_folder(governor USES clawgate_vouch clawgate_ppo)

# The task model is trained here, from the requests in rules/governor.
set(trainer_sources train_task_model_main.cpp request_features.cpp task_model.cpp)
add_executable(train_task_model ${trainer_sources})
target_compile_options(train_task_model PRIVATE ${CLAWGATE_WARNINGS})
target_link_libraries(train_task_model PRIVATE clawgate_base)

set(rules ${PROJECT_SOURCE_DIR}/rules/governor)
file(GLOB requests CONFIGURE_DEPENDS ${rules}/requests/*.txt)
set(output ${CMAKE_CURRENT_BINARY_DIR}/task_model_weights.cpp)
add_custom_command(OUTPUT ${output}
  COMMAND train_task_model ${rules} ${output}
  DEPENDS ${trainer_sources} request_features.h task_model.h ${requests} ${rules}/cues.yaml
  VERBATIM)
target_sources(clawgate_governor PRIVATE ${output})
