#include "formats/source/decode/windows.h"

void windows_init(struct windows *windows, uint64_t capacity) {
    *windows =
        (struct windows){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, .capacity = capacity};
}

bool windows_reserve(struct windows *windows, uint64_t size) {
    bool fits = size <= windows->capacity;
    pthread_mutex_lock(&windows->lock);
    while (fits && windows->used + size > windows->capacity)
        pthread_cond_wait(&windows->released, &windows->lock);
    if (fits) windows->used += size;
    else if (size > windows->wanted) windows->wanted = size;
    pthread_mutex_unlock(&windows->lock);
    return fits;
}

void windows_release(struct windows *windows, uint64_t size) {
    pthread_mutex_lock(&windows->lock);
    windows->used -= size;
    pthread_cond_broadcast(&windows->released);
    pthread_mutex_unlock(&windows->lock);
}
