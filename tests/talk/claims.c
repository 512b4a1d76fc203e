/* Each experiment of bench/talk, on its small instance. It states its own claims and their bounds.
 */
#include "support/check.h"

#include "talk/study.h"

static void claims_hold(void **state)
{
    const experiment *which = *state;
    study *s = study_new(true);
    which->run(s);
    assert_true(s->claim_count > 0);
    for (const claim *c = s->claims; c < s->claims + s->claim_count; c++)
        assert_that(claim_holds(c), "%s: %g is not in [%g, %g]", c->text, c->value, c->low,
                    c->high);
    study_free(s);
}

int main(void)
{
    struct CMUnitTest tests[EXPERIMENTS];
    for (size_t k = 0; k < EXPERIMENTS; k++)
        tests[k] = (struct CMUnitTest){.name = experiments[k].name,
                                       .test_func = claims_hold,
                                       .initial_state = (void *)&experiments[k]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
