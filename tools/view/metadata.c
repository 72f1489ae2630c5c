#include "tools/view/metadata.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

#include "base/text.h"
#include "tools/analysis/facts.h"
#include "tools/view/words.h"

enum {
    LIST_COLUMNS = 66,
    VALUE_COLUMNS = 24,
    WIDEST_NAME_COLUMN = 32
};

static struct rsci_words date_words(const struct rsci_fact *fact)
{
    struct rsci_words words;
    struct tm date;
    if (!gmtime_r(&(time_t){fact->integer}, &date) ||
        strftime(words.text, sizeof words.text, "%FT%TZ", &date) == 0)
        return rsci_words_of("%s", fact->text);
    return words;
}

/* ---- One line ---- */

static struct rsci_words brief_words(const struct rsci_fact *fact)
{
    struct rsci_words value = rsci_name_words(fact->text, VALUE_COLUMNS);
    if (fact->type == RSCI_FACT_DATE)
        value = date_words(fact);
    else if (fact->type == RSCI_FACT_REAL)
        value = rsci_words_of("%.4g", fact->real);
    return rsci_words_of("%s %s", rsci_name_words(fact->name, RSCI_NAME_COLUMNS).text, value.text);
}

static void add_if_it_fits(struct rsci_page *page, const struct rsci_fact *fact, size_t *columns)
{
    if (!fact)
        return;
    struct rsci_words item = brief_words(fact);
    size_t wider = *columns + rsci_columns_of(item.text, strlen(item.text)) + strlen(", ");
    if (wider > LIST_COLUMNS)
        return;
    rsci_page_add(page, "%s %s", *columns ? "," : "", item.text);
    *columns = wider;
}

void rsci_print_metadata_line(struct rsci_page *page, const struct rsci_run *run)
{
    static const char *const telling[] = {"jobid", "launchdate", "user"};
    struct rsci_facts facts;
    rsci_facts_of_run(&facts, run);
    size_t columns = 0;
    rsci_page_add(page, "Metadata:");
    for (size_t i = 0; i < facts.count; i++) {
        if (facts.list[i].is_users)
            add_if_it_fits(page, &facts.list[i], &columns);
    }
    for (size_t i = 0; i < RSCI_COUNT_OF(telling); i++)
        add_if_it_fits(page, rsci_facts_find(&facts, telling[i]), &columns);
    rsci_page_add(page, "%s --metadata lists all.", columns ? ";" : "");
    rsci_page_end_paragraph(page);
    rsci_facts_fini(&facts);
}

/* ---- All ---- */

static size_t name_columns(const struct rsci_fact *fact)
{
    return rsci_columns_of(fact->name, strlen(fact->name));
}

void rsci_print_metadata(const struct rsci_run *run)
{
    struct rsci_facts facts;
    rsci_facts_of_run(&facts, run);
    size_t widest = 0;
    for (struct rsci_fact *fact = facts.list; fact < facts.list + facts.count; fact++) {
        rsci_text_make_printable((char *)fact->name);
        rsci_text_make_printable((char *)fact->text);
        widest = RSCI_MAX(widest, RSCI_MIN(name_columns(fact), (size_t)WIDEST_NAME_COLUMN));
    }
    for (const struct rsci_fact *fact = facts.list; fact < facts.list + facts.count; fact++) {
        struct rsci_words date = date_words(fact);
        printf("%s%*s  %s\n", fact->name, (int)rsci_excess(widest, name_columns(fact)), "",
               fact->type == RSCI_FACT_DATE ? date.text : fact->text);
    }
    rsci_facts_fini(&facts);
}

/* ---- JSON ---- */

static json_t *list_json(const char *text)
{
    json_t *items = json_array();
    for (size_t length;; text += length + 1) {
        length = strcspn(text, ",");
        json_array_append_new(items, json_stringn(text, length));
        if (!text[length])
            return items;
    }
}

json_t *rsci_fact_json(const struct rsci_fact *fact)
{
    switch (fact->type) {
    case RSCI_FACT_INTEGER:
    case RSCI_FACT_DATE:
        return json_integer(fact->integer);
    case RSCI_FACT_REAL:
        return json_real(fact->real);
    case RSCI_FACT_LIST:
        return list_json(fact->text);
    default:
        return rsci_json_text(fact->text);
    }
}

json_t *rsci_metadata_json(const struct rsci_run *run)
{
    struct rsci_facts facts;
    rsci_facts_of_run(&facts, run);
    json_t *object = json_object();
    for (size_t i = 0; i < facts.count; i++)
        json_object_set_new(object, facts.list[i].name, rsci_fact_json(&facts.list[i]));
    rsci_facts_fini(&facts);
    return object;
}
