#include "search/findings.h"

cpgd_status cpgd__add_finding(findings *list, const finding *found)
{
    TRY(RESERVE(list->items, list->capacity, list->count + 1));
    list->items[list->count++] = *found;
    return CPGD_OK;
}

cpgd_status cpgd__open_findings(search *s, size_t count)
{
    if (count > s->list_count) {
        TRY(RESIZE(s->lists, count));
        ZERO(s->lists + s->list_count, count - s->list_count);
        s->list_count = count;
    }
    for (size_t t = 0; t < s->list_count; t++)
        s->lists[t].count = 0;
    return CPGD_OK;
}

cpgd_status cpgd__collect_findings(worker *w, search *s)
{
    measure *out = &s->valleys;
    const problem *p = w->problem;
    const size_t d = p->dimension;
    size_t count = 0;
    for (size_t t = 0; t < s->list_count; t++)
        count += s->lists[t].count;
    TRY(cpgd__measure_reserve(p, out, count));
    SCRATCH(w->scratch, double, places, count * d);
    out->count = 0;
    for (const findings *list = s->lists; list < s->lists + s->list_count; list++)
        for (size_t i = 0; i < list->count; i++, out->count++) {
            COPY(places + out->count * d, list->items[i].place, d);
            out->masses[out->count] = copysign(0, list->items[i].sign);
            out->variation[out->count] = list->items[i].value;
            out->damping[out->count] = 0;
        }
    return on_manifold(w, CHART, count, places, out->points);
}

void cpgd__search_free(search *s)
{
    for (size_t t = 0; t < s->list_count; t++)
        free(s->lists[t].items);
    free(s->lists);
    cpgd__measure_free(&s->valleys);
    cpgd__measure_free(&s->found);
    if (s->physical)
        cpgd__search_free(s->physical);
    free(s->physical);
}
