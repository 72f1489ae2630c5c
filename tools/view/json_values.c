#include "tools/view/json_values.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "tools/load/memory.h"
#include "tools/view/words.h"

#define REPLACEMENT_CHARACTER "\ufffd"

void rsci_json_init(void)
{
    json_set_alloc_funcs(rsci_allocate, free);
}

json_t *rsci_json_number(uint64_t number)
{
    return number <= INT64_MAX ? json_integer((json_int_t)number) : json_real((double)number);
}

json_t *rsci_json_number_if(bool known, uint64_t number)
{
    return known ? rsci_json_number(number) : json_null();
}

json_t *rsci_json_optional(int64_t number)
{
    return number == RSCI_ABSENT ? json_null() : json_integer(number);
}

json_t *rsci_json_handle(uint64_t handle)
{
    return handle ? json_string(rsci_handle_words(handle).text) : json_null();
}

json_t *rsci_json_text(const char *text)
{
    if (!text)
        return json_null();
    char *valid = rsci_allocate(strlen(text) * strlen(REPLACEMENT_CHARACTER) + 1);
    for (char *out = valid; *text;) {
        size_t length = rsci_utf8_length(text);
        out = length ? mempcpy(out, text, length) : stpcpy(out, REPLACEMENT_CHARACTER);
        text += RSCI_MAX(length, 1);
    }
    json_t *string = json_string(valid);
    free(valid);
    return string;
}

json_t *rsci_json_numbers(const uint64_t *numbers, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, rsci_json_number(numbers[i]));
    return array;
}

json_t *rsci_json_object(const struct rsci_json_member *members)
{
    json_t *object = json_object();
    for (; members->key; members++)
        json_object_set_new(object, members->key, members->value);
    return object;
}

void rsci_json_print(json_t *value, size_t flags)
{
    if (!(flags & JSON_REAL_PRECISION(31)))
        flags |= JSON_REAL_PRECISION(6);
    json_dumpf(value, stdout, flags | JSON_ENSURE_ASCII);
    putchar('\n');
    json_decref(value);
}
