#include "network/classes.h"

#include "base/memory.h"
#include "base/number.h"

#include <string.h>

enum { FEWEST_ROWS = 5 }; /* of a class, for each fold to be able to hold one out */

typedef struct tally {
    double value;
    const char *word; /* or NULL for a number */
    size_t rows;
} tally;

typedef struct census {
    size_t count;
    tally classes[CPGD_MOST_CLASSES];
} census;

static int in_order(const void *first, const void *second)
{
    const tally *a = first, *b = second;
    return a->word ? strcmp(a->word, b->word) : (a->value > b->value) - (a->value < b->value);
}

/* The count if it is none of them. */
static size_t place_of(const census *all, double value)
{
    size_t c = 0;
    while (c < all->count && all->classes[c].value != value)
        c++;
    return c;
}

static const char *advice(const role *target)
{
    return target->labels ? "" : "; to predict a number, leave out --classify";
}

static census take_census(const table *source, const role *target)
{
    census all = {0};
    for (size_t row = 0; row < source->rows; row++) {
        const double value = target->values[row];
        const size_t c = place_of(&all, value);
        if (c == CPGD_MOST_CLASSES) {
            char trouble[128] = "";
            append(trouble, sizeof trouble, "is one class more than the limit of %d%s",
                   CPGD_MOST_CLASSES, advice(target));
            table_refuse(source, row, target->column, trouble);
        }
        if (c == all.count)
            all.classes[all.count++] =
                (tally){value, target->labels ? target->labels[(size_t)value] : NULL, 0};
        all.classes[c].rows++;
    }
    qsort(all.classes, all.count, sizeof *all.classes, in_order);
    return all;
}

/* A short table of measurements or names stays within the limit, but is no more a set of classes.
 */
static void require_repeats(const table *source, const role *target, const census *all)
{
    size_t lone = 0;
    for (size_t c = 0; c < all->count; c++)
        lone += all->classes[c].rows == 1;
    if (2 * lone > source->rows)
        refuse("%s: column %s does not hold classes, since %zu of its %zu values occur only once%s",
               source->file, table_title(source, target->column).text, lone, source->rows,
               advice(target));
}

static void note_classes(const table *source, const census *all, const network_file *model)
{
    enum { LONGEST_ITEM = 80 };
    char list[LIST_SIZE] = "";
    size_t rare = 0, rarest = 0, listed = 0;
    for (size_t c = 0; c < all->count; c++) {
        rare += all->classes[c].rows < FEWEST_ROWS;
        rarest = all->classes[c].rows < all->classes[rarest].rows ? c : rarest;
        if (strlen(list) < LIST_SIZE - LONGEST_ITEM)
            append(list, sizeof list, "%s'%.40s' %zu", listed++ ? ", " : "", model->classes[c],
                   all->classes[c].rows);
    }
    note("%s: %zu classes, with their rows: %s%s", source->file, all->count, list,
         listed < all->count ? ", ..." : "");
    if (rare)
        note("%s: under %d rows are too few to learn from, as in %zu of the classes; the rarest is "
             "'%.80s'",
             source->file, FEWEST_ROWS, rare, model->classes[rarest]);
}

void classes_find(const table *source, const role *target, network_file *model)
{
    const census all = take_census(source, target);
    if (all.count == 1)
        table_refuse(source, 0, target->column, "is the only class, and --classify needs two");
    for (const tally *own = all.classes; own < all.classes + all.count; own++) {
        char number[NUMBER_SIZE];
        number_format(own->value, number);
        model->classes[model->class_count++] = present(strdup(own->word ? own->word : number));
    }
    for (size_t row = 0; row < source->rows; row++)
        target->values[row] = (double)place_of(&all, target->values[row]);
    if (all.count > 2) {
        require_repeats(source, target, &all);
        note_classes(source, &all, model);
    }
}
