#include <stdlib.h>

#include "test/runtime/fixture.h"

START_TEST(flags_shape_the_machine_and_leave_the_programs_words)
{
    char *words[] = {(char[]){"test"},  (char[]){"-ll:cpu"},   (char[]){"3"},
                     (char[]){"input"}, (char[]){"-prof=off"}, NULL};
    int count = 5;
    setenv("RSCOPE_ARGS", "-ll:cpu 7 -ll:util=2", 1);
    MUST(rsc_rt_create(&count, words, &rt));
    ck_assert_int_eq(count, 2);
    ck_assert_str_eq(words[1], "input");
    ck_assert(rsc_rt_node(rt) == 0 && rsc_rt_nodes(rt) == 1);
    ck_assert_uint_eq(rsc_rt_processors(rt, 0, RSC_PROCESSOR_CPU), 3);
    ck_assert_uint_eq(rsc_rt_processors(rt, 0, RSC_PROCESSOR_UTILITY), 2);
    ck_assert(cpu(2) && utility(1) && cpu(0) != utility(0));
    ck_assert(!cpu(3) && !utility(2));
}
END_TEST

START_TEST(runtime_needs_neither_words_nor_processors)
{
    setenv("RSCOPE_ARGS", "-ll:cpu 0 -ll:util 0", 1);
    MUST(rsc_rt_create(NULL, NULL, &rt));
    MUST(rsc_rt_start(rt));
    ck_assert_uint_eq(cpu(0), 0);
    ck_assert_int_eq(*data_of(new_instance(1)), 0);
}
END_TEST

static const struct {
    const char *flags;
    const char *complaint;
} bad_flags[] = {
    {"-ll:cpus 2", "unknown flag -ll:cpus; the nearest is -ll:cpu "},
    {"-ll:bgworkers 2", "the nearest is -ll:bgwork"},
    {"-ll:cpu", "-ll:cpu needs a value"},
    {"-ll:cpu -ll:util 1", "-ll:cpu needs a value"},
    {"-ll:cpu two", "not 'two'"},
    {"-ll:cpu -1", "not '-1'"},
    {"-ll:util 1025", "from 0 to 1024"},
    {"-ll:csize 8parsecs", "-ll:csize takes a size"},
    {"-ll:stacksize 1K", "-ll:stacksize takes a size"},
    {"-ll:bgslice 0", "-ll:bgslice takes a time"},
    {"-ll:bgworkpin 2", "from 0 to 1,"},
    {"-ll:bgwork 0", "leaves no worker"},
    {"-prof:dri x", "the nearest is -prof:dir"},
    {"-prof:nodes 1", "-prof:nodes names node 1"},
};

START_TEST(bad_flag_names_itself)
{
    EXPECT(try_create_runtime(bad_flags[_i].flags), RSC_ERR_FLAG);
    ck_assert_ptr_null(rt);
    ck_assert_contains(captured_stderr(), bad_flags[_i].complaint);
}
END_TEST

START_TEST(unwritable_profile_is_reported_at_creation)
{
    EXPECT(try_create_runtime("-prof:dir /dev/null/run"), RSC_ERR_SYSTEM);
    ck_assert_contains(captured_stderr(), "/dev/null/run");
}
END_TEST

static const struct {
    const char *rank;
    const char *size;
    const char *advice;
} launchers[] = {
    {"SLURM_STEP_NUM_TASKS", "SLURM_STEP_NUM_TASKS", "--mpi=pmix"},
    {"PMI_RANK", "PMI_SIZE", "mpirun"},
    {"FLUX_TASK_RANK", "FLUX_JOB_SIZE", "pmi=pmix"},
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "PMIx"},
};

START_TEST(launcher_without_pmix_is_refused_unless_the_job_is_one_process)
{
    setenv(launchers[_i].rank, "0", 1);
    setenv(launchers[_i].size, "4", 1);
    EXPECT(try_create_runtime(""), RSC_ERR_LAUNCHER);
    ck_assert_contains(captured_stderr(), launchers[_i].rank);
    ck_assert_contains(captured_stderr(), launchers[_i].advice);
    setenv(launchers[_i].size, "1", 1);
    MUST(try_create_runtime(""));
}
END_TEST

static int32_t use_a_deep_stack(const struct rsc_rt_task *task)
{
    volatile char deep[12 * RSCI_MIB];
    for (size_t i = sizeof deep; i > 0; i -= RSCI_KIB)
        deep[i - 1] = 0;
    return do_nothing(task);
}

START_TEST(task_gets_the_stack_that_was_asked_for)
{
    start_runtime("-ll:stacksize 16");
    MUST(rsc_rt_wait(rt, run(cpu(0), use_a_deep_stack, NULL, NULL)));
}
END_TEST

SUITE(rt_start_up)
{
    TCase *start_up = add_runtime_case(suite, "start_up");
    tcase_add_test(start_up, flags_shape_the_machine_and_leave_the_programs_words);
    tcase_add_test(start_up, runtime_needs_neither_words_nor_processors);
    tcase_add_loop_test(start_up, bad_flag_names_itself, 0, RSCI_COUNT_OF(bad_flags));
    tcase_add_test(start_up, unwritable_profile_is_reported_at_creation);
    tcase_add_loop_test(start_up, launcher_without_pmix_is_refused_unless_the_job_is_one_process, 0,
                        RSCI_COUNT_OF(launchers));
    tcase_add_test(start_up, task_gets_the_stack_that_was_asked_for);
}
