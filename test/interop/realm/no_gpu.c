/* Stands in for libcuda.so.1, which the wheels link to: the driver of a machine that has no GPU. */
#include <string.h>

#include <rscope/common.h>

enum {
    SUCCESS = 0,
    NO_DEVICE = 100
};

static int refuse(void)
{
    return NO_DEVICE;
}

static int explain(int error, const char **text)
{
    (void)error;
    *text = "CUDA_ERROR_NO_DEVICE";
    return SUCCESS;
}

static int look_up(const char *name, void **function)
{
    *function =
        strncmp(name, "cuGetError", strlen("cuGetError")) == 0 ? (void *)explain : (void *)refuse;
    return SUCCESS;
}

#define EXPORT(symbol, function)                                           \
    RSC_API extern __typeof__(function) exported_##symbol __asm__(#symbol) \
        __attribute__((alias(#function)))

EXPORT(cuGetProcAddress, look_up);
EXPORT(cuGetProcAddress_v2, look_up);
EXPORT(cuGetErrorName, explain);
EXPORT(cuGetErrorString, explain);
EXPORT(cuInit, refuse);
EXPORT(cuMemFree_v2, refuse);
EXPORT(cuMemFreeHost, refuse);
