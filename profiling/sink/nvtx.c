#include "profiling/sink/nvtx.h"

#include <nvtx3/nvToolsExt.h>

#include "base/macros.h"
#include "profiling/log/records.h"

static const char *const categories[] = {
    [RSC_KIND_WORK] = "work item", [RSC_KIND_STEP] = "step",      [RSC_KIND_MESSAGE] = "handler",
    [RSC_KIND_OPERATION] = "task", [RSCI_KIND_REGION] = "region",
};

/* The first call into NVTX loads the tool. Without one, every call returns zero. */
static void *attach(void)
{
    nvtxDomainHandle_t domain = nvtxDomainCreateA("Realmscope");
    for (uint32_t category = RSC_KIND_WORK; category < RSCI_COUNT_OF(categories); category++)
        nvtxDomainNameCategoryA(domain, category, categories[category]);
    return domain;
}

static void name_thread(uint64_t os_thread, const char *name)
{
    nvtxNameOsThreadA((uint32_t)os_thread, name);
}

static void *intern(void *domain, const char *name)
{
    return nvtxDomainRegisterStringA(domain, name);
}

static nvtxEventAttributes_t attributes_of(const struct rsci_range_label *label)
{
    nvtxEventAttributes_t attributes = {
        .version = NVTX_VERSION,
        .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
        .category = label->kind_class,
        .messageType = NVTX_MESSAGE_TYPE_ASCII,
        .message.ascii = label->name,
    };
    if (label->interned) {
        attributes.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
        attributes.message.registered = label->interned;
    }
    return attributes;
}

static void push(void *domain, const struct rsci_range_label *label)
{
    nvtxEventAttributes_t attributes = attributes_of(label);
    nvtxDomainRangePushEx(domain, &attributes);
}

static void pop(void *domain)
{
    nvtxDomainRangePop(domain);
}

static void mark(void *domain, const struct rsci_range_label *label)
{
    nvtxEventAttributes_t attributes = attributes_of(label);
    nvtxDomainMarkEx(domain, &attributes);
}

static uint64_t start(void *domain, const struct rsci_range_label *label)
{
    nvtxEventAttributes_t attributes = attributes_of(label);
    return nvtxDomainRangeStartEx(domain, &attributes);
}

static void end(void *domain, uint64_t range)
{
    nvtxDomainRangeEnd(domain, range);
}

const struct rsci_range_tool *const rsci_nvtx =
    &(const struct rsci_range_tool){attach, name_thread, intern, push, pop, mark, start, end};
