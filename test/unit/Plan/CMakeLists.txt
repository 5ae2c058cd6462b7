adppg_add_test(PlanTests SOURCES BudgetTest.cpp PlainMpiTest.cpp
  USES adppgPlan adppgFrontend)
target_link_options(PlanTests PRIVATE LINKER:--wrap=isl_ctx_set_max_operations)
