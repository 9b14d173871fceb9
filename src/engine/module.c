#include "engine/module.h"

#include <dlfcn.h>

#include "config.h"

/* A build tree or bundle; an installation, even one that was moved; and any other libdir. */
static const char *const places[] = {
    "$ORIGIN/" GPU_MODULE, "$ORIGIN/../lib/" PACKAGE "/" GPU_MODULE, PKGLIBDIR "/" GPU_MODULE};

static void *find_symbol(const char *name, struct error *error)
{
    void *module = NULL;
    for (size_t i = 0; i < COUNT_OF(places) && WITH_CUDA && !module; i++)
        module = dlopen(places[i], RTLD_NOW);
    void *symbol = module ? dlsym(module, name) : NULL;
    if (!WITH_CUDA)
        describe_error(error, "this build has no CUDA");
    else if (!symbol)
        describe_error(error, "cannot load the CUDA module: %s", dlerror());
    return symbol;
}

const struct backend *start_gpu(int number, uint64_t memory_limit, struct error *error)
{
    gpu_opener *opener = (gpu_opener *)find_symbol(GPU_OPENER_NAME, error);
    const struct backend *backend = opener ? opener(number, memory_limit, error) : NULL;
    if (backend && strcmp(backend->version, PACKAGE_VERSION) != 0) {
        describe_error(error, "the CUDA module is from bamsift %s", backend->version);
        return NULL;
    }
    return backend;
}

int query_gpu(int number, struct gpu_facts *facts, struct error *error)
{
    gpu_query *query = (gpu_query *)find_symbol(GPU_QUERY_NAME, error);
    return query ? query(number, facts, error) : -1;
}
