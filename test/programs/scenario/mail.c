#include "test/programs/scenario/mail.h"

#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

enum {
    BOX_LETTERS = 256,
    NAP_US = 2000
};

struct letter {
    size_t size;
    char value[64];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t delivered = PTHREAD_COND_INITIALIZER;
static struct box {
    size_t written;
    size_t read;
    struct letter letters[BOX_LETTERS];
} boxes[MOST_NODES];

MESSAGE(mail)
{
    struct box *box = &boxes[message->source];
    pthread_mutex_lock(&lock);
    EXPECT(box->written - box->read, <, BOX_LETTERS);
    struct letter *letter = &box->letters[box->written++ % BOX_LETTERS];
    letter->size = message->payload.size;
    EXPECT(letter->size, <=, sizeof letter->value);
    memcpy(letter->value, message->payload.data, letter->size);
    pthread_cond_broadcast(&delivered);
    pthread_mutex_unlock(&lock);
}

void post(uint32_t node, struct rsc_bytes value)
{
    OK(rsc_rt_send(rt, node, mail, value));
}

void fetch(uint32_t node, void *value, size_t size)
{
    struct box *box = &boxes[node];
    pthread_mutex_lock(&lock);
    while (box->read == box->written)
        pthread_cond_wait(&delivered, &lock);
    const struct letter *letter = &box->letters[box->read++ % BOX_LETTERS];
    EXPECT(letter->size, ==, size);
    memcpy(value, letter->value, size);
    pthread_mutex_unlock(&lock);
}

void share(uint32_t root, void *value, size_t size)
{
    for (uint32_t node = 0; me == root && node < nodes; node++)
        post(node, (struct rsc_bytes){value, size});
    fetch(root, value, size);
}

void meet(void)
{
    char token = 0;
    post(0, RSC_BYTES(token));
    for (uint32_t node = 0; me == 0 && node < nodes; node++)
        FETCH(node, token);
    SHARE(0, token);
}

void raise_flag(const char *name)
{
    int file = open(name, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    EXPECT(file, >=, 0);
    close(file);
}

bool flag_is_up(const char *name)
{
    return access(name, F_OK) == 0;
}

void await_flag(const char *name)
{
    while (!flag_is_up(name))
        nap();
}

void nap(void)
{
    usleep(NAP_US);
}
