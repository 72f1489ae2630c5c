/* An NVTX tool, which NVIDIA's headers load from NVTX_INJECTION64_PATH as they would load Nsight's.
 * It appends a line for each call to the file NVTX_CALLS: the process, the thread, the call, the
 * domain, a number and a text, with tabs between them. */
#define NVTX_NO_IMPL

#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <nvtx3/nvToolsExt.h>

static int calls;

/* A handle is a copy of its name. */
static void note(const char *call, nvtxDomainHandle_t domain, uint64_t number, const char *text)
{
    dprintf(calls, "%d\t%d\t%s\t%s\t%" PRIu64 "\t%s\n", getpid(), gettid(), call,
            domain ? (const char *)domain : "", number, text);
}

static const char *message_of(const nvtxEventAttributes_t *event)
{
    if (event->version != NVTX_VERSION || event->size != sizeof *event ||
        event->messageType != NVTX_MESSAGE_TYPE_REGISTERED)
        abort();
    return (const char *)event->message.registered;
}

static nvtxDomainHandle_t create_domain(const char *name)
{
    return (nvtxDomainHandle_t)strdup(name);
}

static nvtxStringHandle_t register_string(nvtxDomainHandle_t domain, const char *text)
{
    note("register", domain, 0, text);
    return (nvtxStringHandle_t)strdup(text);
}

static void name_category(nvtxDomainHandle_t domain, uint32_t category, const char *name)
{
    note("category", domain, category, name);
}

static void name_thread(uint32_t thread, const char *name)
{
    note("thread", NULL, thread, name);
}

static int push(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *event)
{
    note("push", domain, event->category, message_of(event));
    return NVTX_NO_PUSH_POP_TRACKING;
}

static int pop(nvtxDomainHandle_t domain)
{
    note("pop", domain, 0, "");
    return NVTX_NO_PUSH_POP_TRACKING;
}

static void mark(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *event)
{
    note("mark", domain, event->category, message_of(event));
}

static nvtxRangeId_t start(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *event)
{
    static _Atomic nvtxRangeId_t last = 1000;
    nvtxRangeId_t range = ++last;
    note("start", domain, range, message_of(event));
    return range;
}

static void end(nvtxDomainHandle_t domain, nvtxRangeId_t range)
{
    note("end", domain, range, "");
}

__attribute__((visibility("default"))) int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get);

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get)
{
    const NvtxExportTableCallbacks *callbacks = get(NVTX_ETID_CALLBACKS);
    const char *path = getenv("NVTX_CALLS");
    NvtxFunctionTable core;
    NvtxFunctionTable domains;
    unsigned size;
    if (!path || !callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE, &core, &size) ||
        !callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE2, &domains, &size))
        return 0;
    *core[NVTX_CBID_CORE_NameOsThreadA] = (NvtxFunctionPointer)name_thread;
    *domains[NVTX_CBID_CORE2_DomainCreateA] = (NvtxFunctionPointer)create_domain;
    *domains[NVTX_CBID_CORE2_DomainRegisterStringA] = (NvtxFunctionPointer)register_string;
    *domains[NVTX_CBID_CORE2_DomainNameCategoryA] = (NvtxFunctionPointer)name_category;
    *domains[NVTX_CBID_CORE2_DomainRangePushEx] = (NvtxFunctionPointer)push;
    *domains[NVTX_CBID_CORE2_DomainRangePop] = (NvtxFunctionPointer)pop;
    *domains[NVTX_CBID_CORE2_DomainMarkEx] = (NvtxFunctionPointer)mark;
    *domains[NVTX_CBID_CORE2_DomainRangeStartEx] = (NvtxFunctionPointer)start;
    *domains[NVTX_CBID_CORE2_DomainRangeEnd] = (NvtxFunctionPointer)end;
    calls = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    return calls >= 0;
}
