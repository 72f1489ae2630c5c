// A plain Legion program. Each rank's CPU fills a piece of a region, and the top task, on rank 0,
// adds up a copy of them. It prints the sum, and the words that are left on its command line.
#include <legion.h>

#include <cstdio>

using namespace Legion;

enum : TaskID {
    TOP_TASK,
    FILL_TASK
};

constexpr FieldID VALUE = 0;
constexpr FieldID COPY = 1;
constexpr coord_t PIECES = 4;
constexpr coord_t CELLS = 1 << 16;

static void fill(const Task *task, const std::vector<PhysicalRegion> &regions, Context context,
                 Runtime *runtime)
{
    const FieldAccessor<LEGION_WRITE_DISCARD, long, 1> values(regions[0], VALUE);
    const Rect<1> piece =
        runtime->get_index_space_domain(context, task->regions[0].region.get_index_space());
    for (coord_t i = piece.lo[0]; i <= piece.hi[0]; i++)
        values[i] = i;
}

static void top(const Task * /*task*/, const std::vector<PhysicalRegion> & /*regions*/,
                Context context, Runtime *runtime)
{
    const IndexSpace cells = runtime->create_index_space(context, Rect<1>(0, CELLS - 1));
    const IndexSpace pieces = runtime->create_index_space(context, Rect<1>(0, PIECES - 1));
    const FieldSpace fields = runtime->create_field_space(context);
    for (const FieldID field : {VALUE, COPY})
        runtime->create_field_allocator(context, fields).allocate_field(sizeof(long), field);
    const LogicalRegion region = runtime->create_logical_region(context, cells, fields);
    const LogicalPartition partition = runtime->get_logical_partition(
        region, runtime->create_equal_partition(context, cells, pieces));

    IndexLauncher launcher(FILL_TASK, pieces, {}, {});
    launcher.add_region_requirement({partition, 0, LEGION_WRITE_DISCARD, LEGION_EXCLUSIVE, region})
        .add_field(VALUE);
    runtime->execute_index_space(context, launcher);

    CopyLauncher copy;
    copy.add_copy_requirements({region, LEGION_READ_ONLY, LEGION_EXCLUSIVE, region},
                               {region, LEGION_WRITE_DISCARD, LEGION_EXCLUSIVE, region});
    copy.add_src_field(0, VALUE);
    copy.add_dst_field(0, COPY);
    runtime->issue_copy_operation(context, copy);

    RegionRequirement whole(region, LEGION_READ_ONLY, LEGION_EXCLUSIVE, region);
    const PhysicalRegion mapped = runtime->map_region(context, whole.add_field(COPY));
    const FieldAccessor<LEGION_READ_ONLY, long, 1> values(mapped, COPY);
    long sum = 0;
    for (coord_t i = 0; i < CELLS; i++)
        sum += values[i];
    runtime->unmap_region(context, mapped);

    std::printf("sum %ld\n", sum);
    const InputArgs &input = Runtime::get_input_args();
    for (int i = 1; i < input.argc; i++)
        std::printf("word %s\n", input.argv[i]);
}

template <auto FUNCTION> static void add_task(TaskID id, const char *name)
{
    TaskVariantRegistrar registrar(id, name);
    registrar.add_constraint(ProcessorConstraint(Processor::LOC_PROC));
    registrar.set_leaf(id != TOP_TASK);
    Runtime::preregister_task_variant<FUNCTION>(registrar, name);
}

int main(int argc, char **argv)
{
    add_task<top>(TOP_TASK, "top");
    add_task<fill>(FILL_TASK, "fill piece");
    Runtime::set_top_level_task_id(TOP_TASK);
    return Runtime::start(argc, argv);
}
